name: cavdax

on:
  pull_request:
    # The body can hold a waiver, so an edit runs the gate again.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: ["master"]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: cavdax-${{ github.ref }}

jobs:
  decisions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: acme/cavdax@v0.1.0
