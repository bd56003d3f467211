name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[lint]"
      - run: ruff check && ruff format --check
      - run: mypy
      - run: lint-imports

  test-and-bundle:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs on the C library it was built with, or a newer one.
          - { system: ubuntu-22.04, python: "3.11", bundle: true }
          - { system: ubuntu-24.04, python: "3.13", bundle: false }
          - { system: macos-15, python: "3.13", bundle: true }
          - { system: windows-2025, python: "3.13", bundle: true }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - name: Install Qt's libraries, a display, ExifTool and darktable
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 \
            libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
            fonts-dejavu-core xvfb xdotool libimage-exiftool-perl darktable
      - name: Install ExifTool
        if: runner.os == 'macOS'
        run: brew install exiftool
      - name: Install ExifTool
        if: runner.os == 'Windows'
        run: choco install exiftool --no-progress

      - run: python -m pip install -e ".[test]"
      - run: python -m pytest

      - name: Build the bundle in a clean environment, and use it
        if: matrix.bundle
        run: |
          python -m venv "$RUNNER_TEMP/bundling"
          scripts=bin
          if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; fi
          bundling="$RUNNER_TEMP/bundling/$scripts/python"
          "$bundling" -m pip install ".[bundle]"
          "$bundling" packaging/build.py
          "$bundling" packaging/check.py
      - uses: actions/upload-artifact@v4
        if: matrix.bundle
        with:
          name: patchword-${{ runner.os }}
          path: dist/patchword-*
          if-no-files-found: error
