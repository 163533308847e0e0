# Three replicas on your PostgreSQL, behind nginx at http://bm25:8000. Each indexes a third of the corpora.
# Build and push the image, put its name below, and then:
#
#   kubectl create secret generic bm25 --from-literal BM25_API_KEY=$(openssl rand -hex 32) \
#       --from-literal BM25_DATABASE_URL=postgresql://...
#   kubectl apply -f replicas.yaml
#
# To add a replica, raise `replicas`, give it a Service and a `server` line, and restart the proxy.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: bm25}
spec:
  serviceName: bm25
  replicas: 3
  podManagementPolicy: Parallel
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
          env:
            - {name: BM25_INDEX_BYTES, value: "10000000000"}  # half of the volume, which leaves room to merge
            - {name: BM25_DATABASE_CONNECTIONS, value: "24"}  # so that three fit PostgreSQL's default of 100
          resources:  # the number of workers, and the sizes of merges and caches, follow the limits
            limits: {cpu: 2, memory: 12Gi}
          livenessProbe: {httpGet: {path: /healthz, port: 8000}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: 8000}, periodSeconds: 2}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:  # only a cache, but it spares a restart from building the index again
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
# nginx looks its servers up once, so each replica needs an address that outlasts its pod.
apiVersion: v1
kind: Service
metadata: {name: bm25-0}
spec: {selector: {statefulset.kubernetes.io/pod-name: bm25-0}, ports: [{port: 8000}]}
---
apiVersion: v1
kind: Service
metadata: {name: bm25-1}
spec: {selector: {statefulset.kubernetes.io/pod-name: bm25-1}, ports: [{port: 8000}]}
---
apiVersion: v1
kind: Service
metadata: {name: bm25-2}
spec: {selector: {statefulset.kubernetes.io/pod-name: bm25-2}, ports: [{port: 8000}]}
---
apiVersion: v1
kind: Service
metadata: {name: bm25}
spec: {selector: {app: bm25-proxy}, ports: [{port: 8000, targetPort: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bm25-proxy}
spec:
  replicas: 2
  selector: {matchLabels: {app: bm25-proxy}}
  template:
    metadata: {labels: {app: bm25-proxy}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: nginx
          image: nginxinc/nginx-unprivileged:1.28
          resources:
            limits: {cpu: 1, memory: 256Mi}
          readinessProbe: {tcpSocket: {port: 8080}}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: proxy, mountPath: /etc/nginx/conf.d}, {name: buffers, mountPath: /tmp}]
      volumes: [{name: proxy, configMap: {name: bm25-proxy}}, {name: buffers, emptyDir: {}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: bm25-proxy}
data:
  # docker-compose.yml has the same configuration, with comments.
  default.conf: |
    map $uri $corpus {
      ~^/v1/corpora/([^/]+) $1;
    }
    upstream replicas {
      hash $corpus consistent;
      server bm25-0:8000 fail_timeout=1s;
      server bm25-1:8000 fail_timeout=1s;
      server bm25-2:8000 fail_timeout=1s;
      keepalive 32;
    }
    server {
      listen 8080;
      access_log off;
      client_max_body_size 0;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_connect_timeout 2s;
      proxy_read_timeout 11m;
      location / {
        proxy_pass http://replicas;
      }
      location ~ ^/v[12]/(corpora/[^/]+/(query|batch|hybrid|vectors|analyze|explain|fetch)|score|rerank|dify/retrieval)$ {
        proxy_pass http://replicas;
        proxy_next_upstream error timeout non_idempotent;
      }
    }
