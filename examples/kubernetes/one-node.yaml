# One node on SQLite, at http://bm25:8000. Build and push the image, put its name below, and then:
#
#   kubectl create secret generic bm25 --from-literal BM25_API_KEY=$(openssl rand -hex 32)
#   kubectl apply -f one-node.yaml
apiVersion: v1
kind: Service
metadata: {name: bm25}
spec:
  selector: {app: bm25}
  ports: [{port: 8000}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: bm25}
spec:
  serviceName: bm25
  replicas: 1  # a second would have a store of its own
  selector: {matchLabels: {app: bm25}}
  template:
    metadata: {labels: {app: bm25}}
    spec:
      enableServiceLinks: false  # or the Service would set BM25_PORT
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40  # requests in flight get 30 s
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: bm25
          image: bm25-service:0.2.0
          envFrom: [{secretRef: {name: bm25}}]
          resources:  # the number of workers, and the sizes of merges and caches, follow the limits
            limits: {cpu: 2, memory: 4Gi}
          livenessProbe: {httpGet: {path: /healthz, port: 8000}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: 8000}, periodSeconds: 2}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]  # a block device, not a network share
        resources: {requests: {storage: 20Gi}}
