# Statehouse with PostgreSQL and MinIO on one machine. docs/guides/deployment.md says how to make the .env file beside it.
name: statehouse

x-minio-root: &minio-root
  MINIO_ROOT_USER: statehouse
  MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?Set MINIO_PASSWORD in deploy/.env}

services:
  statehouse:
    build: ..
    image: statehouse
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 25s
    ports: ["127.0.0.1:3000:3000"]
    environment:
      STATEHOUSE_URL: ${STATEHOUSE_URL:-http://localhost:3000}
      STATEHOUSE_SECRET: ${STATEHOUSE_SECRET:?Set STATEHOUSE_SECRET in deploy/.env}
      STATEHOUSE_ADMIN_TOKEN: ${STATEHOUSE_ADMIN_TOKEN:-}
      STATEHOUSE_SOURCES: s3://terraform-state
      STATEHOUSE_WRITABLE: s3://terraform-state
      DATABASE_URL: postgres://statehouse:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/statehouse
      AWS_ENDPOINT_URL_S3: http://minio:9000
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: statehouse
      AWS_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?}
    depends_on:
      postgres: { condition: service_healthy }
      bucket: { condition: service_completed_successfully }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: statehouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which opens only once the first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=statehouse]
      interval: 2s
      retries: 30

  minio:
    # Frozen: MinIO publishes no newer free images, so this gets no security fixes.
    image: &minio-image ${MINIO_IMAGE:-quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z}
    command: [server, /data, --console-address, ":9001"]
    restart: unless-stopped
    environment:
      <<: *minio-root
      MINIO_UPDATE: "off"
    ports: ["127.0.0.1:9000:9000", "127.0.0.1:9001:9001"]
    volumes: ["minio:/data"]

  # Makes the bucket, with versioning, and ends.
  bucket:
    image: *minio-image
    depends_on: [minio]
    environment: *minio-root
    entrypoint:
      - sh
      - -c
      - |
        until mc alias set store http://minio:9000 "$$MINIO_ROOT_USER" "$$MINIO_ROOT_PASSWORD"; do sleep 1; done
        mc mb --ignore-existing store/terraform-state && mc version enable store/terraform-state

volumes:
  postgres:
  minio:
