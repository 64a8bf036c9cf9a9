apiVersion: v1
kind: Pod
metadata: {name: consumer}
spec:
  initContainers:
    - {name: prepare, image: prepare}
    - {name: sidecar, image: sidecar, restartPolicy: Always}
  containers:
    - {name: web, image: web}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: waiting}}
