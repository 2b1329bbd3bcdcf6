#!/usr/bin/env bash
# Measures the critical path of a synthetic host program beside its uncached summary, and at ten times
# the spans; docs/performance.md has the method. Needs 4 GB under TMPDIR, and 8 GB of memory.
#   tests/bench/path.sh [SPANS]
spans=${1:-2000000}
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# A round has four calls, two transfers, an enqueue and an execution.
for run in "small $((spans / 8))" "large $((10 * spans / 8))"; do
  mkdir trace
  fabscope-bench host "${run#* }" trace
  fabscope upload trace --name "${run% *}" >/dev/null
  rm -r trace
done
sync

# A window makes the summary read the chunks.
medians 11 'fabscope critical-path bench/small' 'fabscope summary bench/small --from 0' 'fabscope critical-path bench/large' \
  'fabscope what-if bench/small --speed-up first=2' |
  awk '{ printf "path %.3f s, summary %.3f s: %.1f times as long\n", $1, $2, $1 / $2
    printf "ten times the spans %.3f s: %.1f times as long\nwhat-if %.3f s\n", $3, $3 / $1, $4 }'
awk '/^VmHWM/ { printf "peak memory of the server %.0f MB\n", $2 * 1024 / 1e6 }' "/proc/$server/status"
