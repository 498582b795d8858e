name: Release

on:
  push:
    # Not the floating tag, such as v1, which the last job moves.
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      # `cavdax init` writes this into the workflows that it makes.
      CAVDAX_ACTION: ${{ github.repository }}@${{ github.ref_name }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The tag must be the version in Cargo.toml
        run: grep -F "version = \"${GITHUB_REF_NAME#v}\"" <(head -n 5 Cargo.toml)
      - run: rustup update stable && rustup target add "$TARGET" && pipx install maturin wheel
      - run: scripts/release/build "$TARGET"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the release and the floating tag
      id-token: write # to sign the provenance
      attestations: write # to store it
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Add the npm packages and the checksums
        run: |
          scripts/release/npm dist
          cd dist
          for file in *.tar.gz *.whl *.tgz; do sha256sum "$file" >"$file.sha256"; done
          ../scripts/action/hash >source.sha256
      # GitHub keeps attestations of a private repository only on its Enterprise plan.
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@0f67c3f4856b2e3261c31976d6725780e5e4c373 # v4.1.1
        with:
          subject-path: dist/*.tar.gz, dist/*.whl, dist/*.tgz
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
      - name: Move the floating tag, if this is the newest release of its major version
        run: |
          major=${GITHUB_REF_NAME%%.*}
          refs=repos/$GITHUB_REPOSITORY/git
          newest=$(gh api --paginate "$refs/matching-refs/tags/$major." --jq '.[].ref' | grep -E '/v[0-9.]+$' | sort -V | tail -n 1)
          [[ $newest == "$GITHUB_REF" ]] || exit 0
          gh api -X PATCH "$refs/refs/tags/$major" -f sha="$GITHUB_SHA" -F force=true ||
            gh api "$refs/refs" -f ref="refs/tags/$major" -f sha="$GITHUB_SHA"

  # The variable REGISTRIES names those that trust this workflow as a publisher: any of "pypi npm crates".
  registries:
    needs: release
    if: vars.REGISTRIES != ''
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write # for trusted publishing
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: gh release download "$GITHUB_REF_NAME" --dir dist --pattern '*.whl' --pattern '*.tgz'
      - if: contains(vars.REGISTRIES, 'pypi')
        run: pipx run uv publish --trusted-publishing always dist/*.whl
      - if: contains(vars.REGISTRIES, 'npm')
        name: Publish the platforms' packages, then the one that needs them
        run: |
          for package in dist/cavdax-[a-z]*.tgz dist/cavdax-[0-9]*.tgz; do
            npx --yes npm@11 publish "./$package" --provenance --access public
          done
      - if: contains(vars.REGISTRIES, 'crates')
        id: crates
        uses: rust-lang/crates-io-auth-action@c6f97d42243bad5fab37ca0427f495c86d5b1a18 # v1.0.5
      - if: contains(vars.REGISTRIES, 'crates')
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
        run: rustup update stable && cargo publish --locked --no-verify
