# Tacit with Postgres, behind Caddy, which gets and renews the HTTPS certificate.
# Put TACIT_DOMAIN and POSTGRES_PASSWORD into a file named .env beside this one.
name: tacit

services:
  tacit:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      DATABASE_URL: postgres://tacit@postgres/tacit
      PGPASSWORD: ${POSTGRES_PASSWORD:?put a long random POSTGRES_PASSWORD into docker/.env}
      TACIT_PUBLIC_URL: https://${TACIT_DOMAIN:?put this machine's domain name into docker/.env as TACIT_DOMAIN}
      TACIT_BEHIND_PROXY: "true"
    volumes:
      - files:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    stop_grace_period: 20s
    restart: unless-stopped

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: tacit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    command: [postgres, -c, jit=off, -c, log_error_verbosity=terse]
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tacit]
      interval: 5s
      retries: 24
    restart: unless-stopped

  caddy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${TACIT_DOMAIN}", --to, "tacit:8080"]
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    restart: unless-stopped

volumes:
  certificates:
  database:
  files:
