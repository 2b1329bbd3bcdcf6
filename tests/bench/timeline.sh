#!/usr/bin/env bash
# Measures a 2,000-pixel view of a synthetic trace, and of one ten times as long, at many zooms, and
# then filtered views and summaries; docs/performance.md has the method. Needs 4 GB under TMPDIR.
#   tests/bench/timeline.sh [SPANS]
spans=${1:-2000000}
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

for run in "small $spans" "large $((10 * spans))"; do
  fabscope-bench generate "${run#* }" 1 0 >trace.csv
  fabscope upload trace.csv --name "${run% *}" >/dev/null
done
sync
length=$(fabscope timeline bench/small --format json | jq -r .window.end)

# view RUN RUN_LENGTH VIEW_LENGTH: the command for a view in the middle of a run.
view() {
  local start=$((($2 - $3) / 2))
  echo "fabscope-bench view $FABSCOPE_SERVER $1 $start $((start + $3))"
}

printf '%9s %9s %22s %22s %10s %10s\n' "zoom" "small" "large, same share" "large, same length" "protobuf" "JSON"
for zoom in 1 2 3 5 10 20 30 50 70 100 200 500 1000 10000; do
  shown=$((length / zoom))
  commands=("$(view small "$length" "$shown")" "$(view large $((10 * length)) $((10 * shown)))" "$(view large $((10 * length)) "$shown")")
  for ((round = 0; round < 5; ++round)); do
    for command in "${commands[@]}"; do $command; done | jq -sc .
  done | jq -rs '[transpose[] | map(.[0]) | sort | .[2]] + [(map(.[][1]) | max), (map(.[][2]) | max)] | @tsv' |
    awk -v zoom="$zoom" '{ printf "%9d %6.1f ms %9.1f ms %5.2f times %8.1f ms %5.2f times %7.0f KB %7.0f KB\n",
      zoom, $1, $2, $2 / $1, $3, $3 / $1, $4 / 1e3, $5 / 1e3 }'
done

# compare LABEL KIND SHARE [NAME]: the same share of both runs, from a fifth of their length on.
compare() {
  local round scale
  for ((round = 0; round < 9; ++round)); do
    for scale in 1:small 10:large; do
      local whole=$((${scale%:*} * length))
      # Each round takes another name, so that its first call finds nothing in the cache.
      fabscope-bench "$2" "$FABSCOPE_SERVER" "${scale#*:}" $(($3 == 1 ? 0 : whole / 5)) $(($3 == 1 ? whole : whole / 5 + whole / $3)) \
        ${4:+"$4$round"}
    done | jq -sc .
  done | jq -rs '[(0, 3) as $call | transpose[] | map(.[$call]) | sort | .[4]] | @tsv' |
    awk -v label="$1" '{ printf "%-34s %6.1f ms %6.1f ms %5.2f times; first call %6.1f ms %6.1f ms %5.2f times\n",
      label, $1, $2, $2 / $1, $3, $4, $4 / $3 }'
}
compare "summary of half, no percentiles" summary 2
compare "one name, the whole run" view 1 clSynthetic15
compare "one name, half of the run" view 2 clSynthetic16
compare "one name, a tenth of the run" view 10 clSynthetic17
awk '/^VmHWM/ { printf "%-34s %6.0f MB\n", "peak memory of the server", $2 * 1024 / 1e6 }' "/proc/$server/status"
