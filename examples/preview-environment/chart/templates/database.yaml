apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  POSTGRES_HOST: database
  # Made once, and kept from apply to apply.
  POSTGRES_PASSWORD: {{ randAlphaNum 24 | quote }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: database
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: database
spec:
  selector: {app: database}
  ports: [{port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: database
spec:
  serviceName: database
  selector:
    matchLabels: {app: database}
  template:
    metadata:
      labels: {app: database}
    spec:
      containers:
        - name: database
          image: {{ quote .Values.images.database }}
          envFrom: [{secretRef: {name: database}}]
          readinessProbe:
            tcpSocket: {port: 5432}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data, subPath: data}]
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: database}
