# docs/reference/deployment.md says how to make the .env file that this needs.
name: obum

x-obum: &obum
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["files:/data/files"]
  environment: &environment
    DATABASE_URL: postgres://obum:${POSTGRES_PASSWORD:?set it in .env}@postgres/obum
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    OBUM_SECRET_KEY: ${OBUM_SECRET_KEY:?set it in .env}
    OBUM_URL: ${OBUM_URL:-}
    OBUM_PROXIES: ${OBUM_PROXIES:-0}
    OBUM_PROXY_HEADER: ${OBUM_PROXY_HEADER:-}
    OBUM_HOSTS: ${OBUM_HOSTS:-}
    OBUM_TIME_ZONE: ${OBUM_TIME_ZONE:-UTC}
    EMAIL_URL: ${EMAIL_URL:-}
    OBUM_MAIL_FROM: ${OBUM_MAIL_FROM:-}
  depends_on:
    prepare: {condition: service_completed_successfully}

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: obum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the image is still setting the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=obum]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    # Jobs are kept in the database, so Redis need save nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  prepare:
    <<: *obum
    command: [prepare]
    restart: "no"
    environment:
      <<: *environment
      OBUM_ADMIN_PASSWORD: ${OBUM_ADMIN_PASSWORD:?set it in .env}
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  web:
    <<: *obum
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:${OBUM_PORT:-8000}:8000"]

  worker:
    <<: *obum
    command: [worker]
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, obum, alive, worker]
      interval: 60s
      timeout: 30s

  scheduler:
    <<: *obum
    command: [scheduler]
    healthcheck:
      test: [CMD, obum, alive, scheduler]
      interval: 60s
      timeout: 30s

volumes:
  database:
  files:
