apiVersion: apps/v1
kind: Deployment
metadata:
  name: kgcomplete
spec:
  replicas: 2
  selector:
    matchLabels: {app: kgcomplete}
  template:
    metadata:
      labels: {app: kgcomplete}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: kgcomplete
          args: [serve, --host, 0.0.0.0, --workers, "4", --memory, "2048"]
          env:
            - name: KGCOMPLETE_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: kgcomplete, key: read-token, optional: true}
          ports:
            - {name: http, containerPort: 7880}
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 10
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 26Gi}  # Above the front and 12 workers at --memory, so that only a worker dies.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /store, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: kgcomplete-store, readOnly: true}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: kgcomplete
spec:
  selector: {app: kgcomplete}
  ports:
    - {name: http, port: 80, targetPort: http}
