#!/usr/bin/env bash
# Measures the page's frame rate on synthetic traces of 20,000 and 20M spans; docs/performance.md has
# the method. Needs 4 GB under TMPDIR.
web=$(realpath "$(dirname "$0")/../../client/web")
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

for run in "small 20000" "large 20000000"; do
  fabscope-bench generate "${run#* }" 1 0 >trace.csv
  fabscope upload trace.csv --name "${run% *}" >/dev/null
done
rm trace.csv
sync
FABSCOPE_SUITE=bench FABSCOPE_WEB=http://${http#http=} npm --prefix "$web" run --silent test
