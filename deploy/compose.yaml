# Myna with PostgreSQL. docs/deployment.md says how to start it.
name: myna

services:
  myna:
    build: ..
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      MYNA_DATABASE_URL: postgresql+psycopg://myna@postgres/myna
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD=... in deploy/.env}
      MYNA_DASHBOARD__HOST: 0.0.0.0
    ports:
      # The dashboard, once config.toml enables it. Only this machine reaches it.
      - 127.0.0.1:8080:8080
    volumes:
      - myna:/myna
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: myna
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD=... in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=myna]
      interval: 5s
      retries: 12

volumes:
  myna:
  postgres:
