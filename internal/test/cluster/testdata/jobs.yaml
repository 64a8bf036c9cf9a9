---
apiVersion: batch/v1
kind: Job
metadata: {name: succeeds}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: task}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: fails}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: failing}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: expires}
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: task}]
