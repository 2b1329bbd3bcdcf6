#!/usr/bin/env bash
# Runs clang-tidy, with warnings as errors, on the build that tests/run.sh makes. An argument keeps it
# to the units whose path matches, such as `import`.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy/packages.sh lint

# Each unit of the build but the generated code and Boost's. Most are several sources in one.
jq -r '.[].file' build/compile_commands.json | grep -vE '/build/proto/|boost_url|\.s$' | grep -E "${1:-}" |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-19 -p build --config-file=.clang-tidy --quiet \
    --header-filter="^$PWD/(base|client|present|server|signatures|tests)/" 2> >(grep -v 'warnings\? generated' >&2)
echo "clang-tidy passed."
