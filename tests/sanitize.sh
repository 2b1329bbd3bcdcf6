#!/usr/bin/env bash
# Builds the unit tests with AddressSanitizer and UndefinedBehaviorSanitizer, into build/sanitized, and
# runs them. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/packages.sh build test sanitize
CC=clang-19 CXX=clang++-19 cmake -B build/sanitized -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Sanitized -DFABSCOPE_TESTS=ON >/dev/null
cmake --build build/sanitized --parallel "$(nproc)" --target unit_test_programs
# The error rates take thousands of rounds of what other tests do once.
ctest --test-dir build/sanitized --parallel "$(nproc)" --output-on-failure --no-tests=error \
  --label-regex unit --exclude-regex CheckRatesTest "$@"
