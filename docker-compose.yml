# docker compose up                     the service
# docker compose --profile hybrid up    the service, and Qdrant for the vector leg

services:
  bm25:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Without BM25_API_KEY the service makes a key: docker compose exec bm25 cat /data/api-key
      BM25_API_KEY: ${BM25_API_KEY:-}
      BM25_READ_KEY: ${BM25_READ_KEY:-}
    volumes:
      - bm25-data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true  # as process 1, Python would ignore a stop while the kernels compile
    stop_grace_period: 40s  # gunicorn gives the requests in flight 30 s
    restart: unless-stopped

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

volumes:
  bm25-data:
  qdrant-data:
