# A FalkorDB for one machine: redis://127.0.0.1:6379, and its browser at http://127.0.0.1:3000.
services:
  falkordb:
    image: falkordb/falkordb:v4.20.4
    # The image has no password, so it listens on loopback only.
    ports:
      - 127.0.0.1:6379:6379
      - 127.0.0.1:3000:3000
    environment:
      REDIS_ARGS: --appendonly yes
    volumes:
      - graph:/var/lib/falkordb/data
    healthcheck:
      test: [CMD, redis-cli, -e, GRAPH.LIST]
      interval: 5s
      timeout: 3s
      retries: 12
    restart: unless-stopped

volumes:
  graph:
