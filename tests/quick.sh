#!/usr/bin/env bash
# The quick tier: builds and runs only unit tests, in the build that tests/run.sh makes.
#   tests/quick.sh                       all of them, and those of the page's logic
#   tests/quick.sh unit_tests 'Vtf*'     one program of tests/CMakeLists.txt, and some of its tests
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# > 0)); then
  cmake --build build --parallel "$(nproc)" --target "$1"
  exec "build/bin/$1" --gtest_brief=1 --gtest_filter="${2:-*}"
fi
cmake --build build --parallel "$(nproc)" --target unit_test_programs fabscope_web
# The error rates take thousands of rounds of what other tests do once.
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error \
  --label-regex 'unit|page_logic' --exclude-regex CheckRatesTest
