# Put POSTGRES_PASSWORD, TRODDEN_ADMIN_KEY and any other settings in a .env file beside this one.
name: trodden

x-trodden: &trodden
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    TRODDEN_DATABASE_URL: postgresql://trodden@postgis/trodden
    TRODDEN_REDIS_URL: redis://redis
    TRODDEN_ADMIN_KEY: ${TRODDEN_ADMIN_KEY:?choose one, for example with openssl rand -hex 24}
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one, for example with openssl rand -hex 24}
  volumes:
    - kernels:/var/cache/kernels
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgis:
    image: postgis/postgis:18-3.6
    restart: unless-stopped
    shm_size: 512mb
    # Statements and error details hold positions, so they are not logged.
    command: >-
      postgres -c max_connections=200 -c shared_buffers=512MB -c work_mem=32MB -c max_wal_size=2GB
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: trodden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, for example with openssl rand -hex 24}
    volumes:
      - postgis:/var/lib/postgresql
    healthcheck:
      # Over TCP, which the image's temporary set-up server does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=trodden]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *trodden
    command: [migrate]
    restart: "no"
    depends_on:
      postgis:
        condition: service_healthy

  api:
    <<: *trodden
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz').raise_for_status()"]
      interval: 10s
      start_period: 120s

  worker:
    <<: *trodden
    command: [worker]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD-SHELL, "celery --broker $$TRODDEN_REDIS_URL inspect ping | grep @$$(hostname)"]
      interval: 30s
      timeout: 15s
      start_period: 60s

volumes:
  postgis:
  kernels:
