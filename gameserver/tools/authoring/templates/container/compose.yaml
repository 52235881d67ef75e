# Once: echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
# Then: docker compose up --build
services:
  game:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - "127.0.0.1:8400:8400"
    environment:
      DATABASE_URL: postgresql://gameserver:${POSTGRES_PASSWORD:?set it in .env}@database/gameserver
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: gameserver
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "gameserver"]
      interval: 2s
      retries: 30

volumes:
  database:
