#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest, such as `-R Upload`.
# Tests of real runs need FABSCOPE_CORPUS, and a few need grpcurl, promtool and pgbouncer on PATH;
# without, they say so and skip.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/packages.sh build test
deploy/build.sh -DFABSCOPE_TESTS=ON -DFABSCOPE_WERROR=ON
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
