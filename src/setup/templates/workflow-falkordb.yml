name: cavdax

on:
  pull_request:
    # The body can hold a waiver, so an edit runs the gate again.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:

permissions: {}

# A newer run replaces a pull request's. Each push has commits of its own, so none of those is dropped.
concurrency:
  group: cavdax-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  decisions:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    services:
      falkordb:
        image: falkordb/falkordb-server:v4.20.4
        ports: ["127.0.0.1:6379:6379"]
        options: --health-cmd "redis-cli -e GRAPH.LIST" --health-interval 2s --health-retries 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: {action}
        with:
          falkordb-url: redis://127.0.0.1:6379
          ingest: always
