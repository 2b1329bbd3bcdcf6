#!/usr/bin/env bash
# Installs what is missing and builds into build/bin. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/packages.sh build
generator=(-G Ninja)
[[ -f build/CMakeCache.txt ]] && generator=()
cmake -B build "${generator[@]}" --log-level=WARNING "$@" >/dev/null
# A compiler takes up to 1.5 GB here.
jobs=$(awk -v cores="$(nproc)" \
  '/^MemAvailable/ { n = int($2 / 1500000); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)
cmake --build build --parallel "$jobs"
