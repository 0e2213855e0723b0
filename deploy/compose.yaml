# A Ray cluster with its Redis and the web service, on one Docker host. docs/cluster.md has the steps.
#   docker compose -f deploy/compose.yaml up --detach --scale worker=3
name: riskfront

x-riskfront: &riskfront
  image: riskfront:0.1.0
  pull_policy: build
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  shm_size: 2gb # Ray's object store, which holds the node's one copy of the loans

x-token: &token
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set it in deploy/.env, see docs/cluster.md}

x-store: &store
  RISKFRONT_STORE: redis://:${REDIS_PASSWORD:?set it in deploy/.env, see docs/cluster.md}@redis:6379/0

services:
  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env, see docs/cluster.md}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - ${REDIS_MAXMEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
    volumes: ["store:/data"]
    ports: ["127.0.0.1:6379:6379"]

  # Coordinators run here and actors don't, so that losing a worker never ends a run.
  head:
    <<: *riskfront
    command: ray start --block --head --port=6380 --num-cpus=0 --dashboard-host=0.0.0.0
    environment:
      <<: [*token, *store]
    healthcheck:
      test: ["CMD", "ray", "health-check", "--address=127.0.0.1:6380"]
      interval: 15s
      timeout: 15s
      start_period: 60s
    depends_on:
      redis: { condition: service_healthy }
    ports: ["127.0.0.1:8265:8265"]

  worker:
    <<: *riskfront
    command: ray start --block --address=head:6380 --num-cpus=${WORKER_CPUS:-2}
    environment: *token
    deploy:
      replicas: 2
    depends_on:
      head: { condition: service_healthy }

  web:
    <<: *riskfront
    command: riskfront serve --host 0.0.0.0 --port 8000 --address http://head:8265
    environment:
      <<: [*token, *store]
      RISKFRONT_TOKEN: ${RISKFRONT_TOKEN:?set it in deploy/.env, see docs/cluster.md}
    depends_on:
      redis: { condition: service_healthy }
    ports: ["127.0.0.1:8000:8000"]

volumes:
  store:
