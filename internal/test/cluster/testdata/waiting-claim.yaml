apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: waiting}
spec:
  storageClassName: wait-for-consumer
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
