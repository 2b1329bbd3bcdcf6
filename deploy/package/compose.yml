# docs/reference/operating.md has the commands. The ports are published on loopback only, as there is no TLS here.
services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: fabscope
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose one}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username fabscope
      interval: 2s
      retries: 30
    restart: unless-stopped
  server:
    build:
      context: ../..
      dockerfile: deploy/package/Dockerfile
    environment:
      FABSCOPE_DATABASE: postgresql://fabscope@database/fabscope
      PGPASSWORD: ${DATABASE_PASSWORD}
      FABSCOPE_ALLOW_PLAINTEXT: "1"
      FABSCOPE_PUBLIC_URL: http://localhost:7411
    ports:
      - 127.0.0.1:7410:7410
      - 127.0.0.1:7411:7411
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 40s
    restart: unless-stopped
volumes:
  data:
