# `docker compose up` shows a simulated city at http://localhost:8080. For a real one, see docs/operating/deploying.md.

# Each config has a project, and so volumes, of its own: two cities never share a history.
name: linepulse-${LINEPULSE_CONFIG:-simulated}

x-service: &service
  restart: unless-stopped
  logging: { driver: local }

x-probe: &probe { interval: 10s, timeout: 5s, retries: 3, start_period: 2m }

x-fetch: &fetch "fetch(process.argv[1]).then((response) => process.exit(response.ok ? 0 : 1))"

x-linepulse: &linepulse
  <<: *service
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *linepulse
  env_file: [{ path: .env, required: false }]
  environment:
    LINEPULSE_CONFIG: ${LINEPULSE_CONFIG:-deploy/simulated.yaml}
    LINEPULSE_JAEGER_URL: http://localhost:16686
    REDIS_URL: redis://redis:6379
    DATABASE_URL: postgres://linepulse:${POSTGRES_PASSWORD:-storage-network-only}@postgres:5432/linepulse
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  volumes: [".:/config:ro", "archive:/data"]
  networks: [default, storage]
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }
  stop_grace_period: 90s
  healthcheck:
    <<: *probe
    test: [CMD, node, -e, *fetch, "http://127.0.0.1:8081/readyz"]

services:
  fetcher:
    <<: *worker
    command: worker fetcher --health-port 8081
    depends_on:
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy }
      city: { condition: service_healthy }
  subscriber:
    <<: *worker
    command: worker subscriber --health-port 8081
  differ:
    <<: *worker
    command: worker differ --health-port 8081
  aggregator:
    <<: *worker
    command: worker aggregator --health-port 8081
  archiver:
    <<: *worker
    command: worker archiver --health-port 8081
  api:
    <<: *worker
    command: worker api --host 0.0.0.0 --port 8080
    ports: ["127.0.0.1:${API_PORTS:-8080}:8080"]
    healthcheck:
      <<: *probe
      test: [CMD, node, -e, *fetch, "http://127.0.0.1:8080/readyz"]

  # The simulated city's feeds. With a config of your own, nothing polls them.
  city:
    <<: *linepulse
    command: simulate --host 0.0.0.0 --port 8090
    healthcheck:
      <<: *probe
      test: [CMD, node, -e, *fetch, "http://127.0.0.1:8090/districts.geojson"]

  redis:
    <<: *service
    image: redis:7.4-alpine
    command: >-
      redis-server --dir /data --appendonly yes --maxmemory-policy noeviction
      --rdbcompression no --auto-aof-rewrite-percentage 300
    volumes: ["redis:/data"]
    networks: [storage]
    stop_grace_period: 1m
    healthcheck:
      <<: *probe
      test: [CMD-SHELL, "redis-cli -h 127.0.0.1 ping | grep -q PONG"]

  postgres:
    <<: *service
    image: postgis/postgis:17-3.5
    # Its makers build no other; Docker Desktop emulates it on Arm.
    platform: linux/amd64
    environment:
      POSTGRES_USER: linepulse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-storage-network-only}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [storage]
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      <<: *probe
      # Over TCP, since the server that sets up a new database answers on the socket and then goes away.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, linepulse]

  jaeger:
    <<: *service
    image: jaegertracing/all-in-one:1.74.0
    command: --memory.max-traces=5000
    environment:
      COLLECTOR_OTLP_HTTP_HOST_PORT: 0.0.0.0:4318
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:14269/"]

  prometheus:
    <<: *service
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    command: --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      # Anyone who reaches it may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/linepulse.json
      # It contacts nobody.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    volumes:
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]

networks:
  # The host has no address on this network, so not even its other users can reach Redis or PostgreSQL.
  storage:
    internal: true
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }

volumes:
  archive:
  redis:
  postgres:
  prometheus:
