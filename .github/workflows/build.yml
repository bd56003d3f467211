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

env:
  FFMPEG: https://ffmpeg.org/releases/ffmpeg-9.0.2.tar.xz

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

  # FFmpeg for Windows is built with Linux's tools.
  av-for-windows:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: |
          sudo apt-get update
          sudo apt-get install -y nasm gcc-mingw-w64-x86-64-win32
          curl --fail --location --output ffmpeg.tar.xz "$FFMPEG"
          python -m pip install wheel
          python packaging/lgpl_av.py ffmpeg.tar.xz wheels --windows
      - uses: actions/upload-artifact@v4
        with:
          name: av-for-windows
          path: wheels
          if-no-files-found: error

  test-and-bundle:
    needs: av-for-windows
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs on the C library it was built with, or a newer one.
          - { system: ubuntu-22.04, python: "3.13", bundle: true }
          - { system: ubuntu-24.04, python: "3.11", bundle: false }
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
            fonts-dejavu-core xvfb xdotool libimage-exiftool-perl darktable nasm
      - name: Install ExifTool
        if: runner.os == 'macOS'
        run: brew install exiftool
      - name: Install ExifTool
        if: runner.os == 'Windows'
        run: choco install exiftool --no-progress

      - run: python -m pip install -e ".[test]"
      - run: python -m pytest

      - name: Make a wheel of PyAV with no GPL code
        if: matrix.bundle && runner.os != 'Windows'
        run: |
          curl --fail --location --output ffmpeg.tar.xz "$FFMPEG"
          python -m pip install wheel
          python packaging/lgpl_av.py ffmpeg.tar.xz wheels
      - uses: actions/download-artifact@v4
        if: runner.os == 'Windows'
        with:
          name: av-for-windows
          path: wheels
      - name: Build the bundle in a clean environment, and use it
        if: matrix.bundle
        run: |
          python -m venv "$RUNNER_TEMP/bundling"
          scripts=bin
          if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; fi
          bundling="$RUNNER_TEMP/bundling/$scripts/python"
          "$bundling" -m pip install wheels/av-*.whl ".[bundle]"
          "$bundling" packaging/build.py
          "$bundling" packaging/check.py
      - uses: actions/upload-artifact@v4
        if: matrix.bundle
        with:
          name: patchword-${{ runner.os }}
          path: dist/patchword-*
          if-no-files-found: error
