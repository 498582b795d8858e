name: cavdax

on:
  pull_request:
    # The body can hold a waiver, so an edit runs the gate again.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: cavdax-${{ github.ref }}

jobs:
  decisions:
    runs-on: ubuntu-latest
    services:
      falkordb:
        image: falkordb/falkordb-server:v4.20.4
        ports: ["127.0.0.1:6379:6379"]
        options: --health-cmd "redis-cli ping" --health-interval 2s --health-retries 30
    steps:
      - uses: actions/checkout@v5
      - uses: {action}
        with:
          falkordb-url: redis://127.0.0.1:6379
          ingest: always
