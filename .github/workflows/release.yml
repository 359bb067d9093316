# Builds the archives and npm packages, and keeps them as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a glibc as new as the one that built it, so these are the oldest runners.
        include:
          - { platform: linux-amd64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-amd64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      # The oldest macOS that the model's runtime supports.
      MACOSX_DEPLOYMENT_TARGET: '13.0'
    steps:
      - uses: actions/checkout@v5
        with:
          # The version comes from the tags.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - if: runner.os == 'Linux'
        run: . .ci/setup
      - run: make model
      - if: runner.os == 'macOS'
        run: make test
      - run: make release-check
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: agent-kernel-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error
