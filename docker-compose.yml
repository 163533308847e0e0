# This needs Compose 2.23.1 or later, for the proxy's configuration within the file.
#
# docker compose up                     the service
# docker compose --profile hybrid up    the service, and Qdrant for the vector leg
# docker compose up proxy               the `replicas` profile: PostgreSQL and two replicas behind port 8080.
#                                       It needs BM25_API_KEY and POSTGRES_PASSWORD.

x-service: &service
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true  # as process 1, Python would ignore a stop while it starts
  stop_grace_period: 40s  # gunicorn gives the requests in flight 30 s
  restart: unless-stopped

x-replica: &replica
  <<: *service
  profiles: [replicas]
  # Without a key, each would make a different one.
  entrypoint: [sh, -c, ': "$${BM25_API_KEY:?the replicas must share one}" && exec bm25-service serve']
  environment:
    BM25_API_KEY: ${BM25_API_KEY:-}
    BM25_READ_KEY: ${BM25_READ_KEY:-}
    BM25_DATABASE_URL: postgresql://bm25@postgres/bm25
    BM25_INDEX_BYTES: ${BM25_INDEX_BYTES:-}
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
  depends_on:
    postgres: {condition: service_healthy}

services:
  bm25:
    <<: *service
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Without BM25_API_KEY the service makes a key: docker compose exec bm25 cat /data/api-key
      BM25_API_KEY: ${BM25_API_KEY:-}
      BM25_READ_KEY: ${BM25_READ_KEY:-}
    volumes:
      - bm25-data:/data

  qdrant:
    profiles: [hybrid]
    image: qdrant/qdrant:v1.16.3
    ports:
      - "127.0.0.1:6333:6333"
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant-data:/qdrant/storage
    restart: unless-stopped

  postgres:
    profiles: [replicas]
    image: postgres:17
    environment:
      POSTGRES_USER: bm25
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bm25]
      interval: 2s
      retries: 30
    restart: unless-stopped

  replica-1: *replica
  replica-2: *replica

  proxy:
    profiles: [replicas]
    image: nginx:1.28
    ports:
      - "127.0.0.1:8080:8080"
    configs:
      - {source: proxy, target: /etc/nginx/conf.d/default.conf}
    depends_on:
      replica-1: {condition: service_healthy}
      replica-2: {condition: service_healthy}
    restart: unless-stopped

configs:
  proxy:
    content: |
      map $$uri $$corpus {
        ~^/v1/corpora/([^/]+) $$1;
      }
      upstream replicas {
        # A corpus's requests go to one replica, so with BM25_INDEX_BYTES only that one indexes it.
        # Without this line, or if the path names no corpus, the replicas take turns.
        hash $$corpus consistent;
        # By default nginx shuns a replica for 10 s after a failure, so a rolling restart could leave it none.
        server replica-1:8000 fail_timeout=1s;
        server replica-2:8000 fail_timeout=1s;
        keepalive 32;
      }
      server {
        listen 8080;
        access_log off;  # paths hold document ids
        client_max_body_size 0;  # the service has its own limit
        proxy_http_version 1.1;
        proxy_set_header Connection "";
        proxy_connect_timeout 2s;
        proxy_read_timeout 11m;
        # If a replica fails, a request goes on to another, unless it is a POST or PATCH that was sent.
        location / {
          proxy_pass http://replicas;
        }
        # These POSTs only read, so they always go on.
        location ~ ^/v[12]/(corpora/[^/]+/(query|batch|hybrid|vectors|analyze|explain|fetch)|score|rerank|dify/retrieval)$$ {
          proxy_pass http://replicas;
          proxy_next_upstream error timeout non_idempotent;
        }
      }

volumes:
  bm25-data:
  postgres-data:
  qdrant-data:
