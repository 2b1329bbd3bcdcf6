#!/usr/bin/env bash
# Runs every benchmark; docs/performance.md has the methods and the figures.
set -euo pipefail
for benchmark in ingest fairness diff path sql timeline listings aie functions history web sizing; do
  "$(dirname "$0")/$benchmark.sh" "$@"
done
