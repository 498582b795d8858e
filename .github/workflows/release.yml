name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # `cavdax init` writes this into the workflows that it makes.
      CAVDAX_ACTION: ${{ github.repository }}@${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup target add "$TARGET"
      - name: Build the wheel, and pack the binary that is in it
        run: |
          pipx run maturin build --profile dist --target "$TARGET" --out dist
          binary=cavdax
          [[ $RUNNER_OS != Windows ]] || binary=cavdax.exe
          tar -czf "dist/cavdax-$TARGET.tar.gz" -C "target/$TARGET/dist" "$binary"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Add checksums and create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          for file in *.tar.gz *.whl; do sha256sum "$file" >"$file.sha256"; done
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
