#!/usr/bin/env bash
# Measures the CPU that each full list takes as CSV, at one size and at ten times that;
# docs/performance.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# Of the server and of PostgreSQL.
server_seconds() {
  local postgres
  postgres=$(head -n 1 data/postgres/data/postmaster.pid)
  for process in "$server" "$postgres" $(pgrep --parent "$postgres"); do cat "/proc/$process/stat"; done |
    awk -v ticks="$(getconf CLK_TCK)" '{ sum += $14 + $15 + $16 + $17 } END { print sum / ticks }'
}

# cost ROUNDS ARGUMENT...: prints the CPU seconds of all programs, the rows, and the client's peak KB.
cost() {
  local before round
  before=$(server_seconds)
  for ((round = 0; round < $1; ++round)); do
    command time -a -o usage -f '%U %S %M' fabscope "${@:2}" --format csv >list.csv 2>said
  done
  awk -v before="$before" -v after="$(server_seconds)" -v rows="$(wc -l <list.csv)" \
    '{ seconds += $1 + $2 } END { print (seconds + after - before) / NR, rows - 1, $3 }' usage
  rm usage
}

# compare LABEL ARGUMENT...: a @ in an argument stands for the size. Of three rounds, the middle ratio counts.
compare() {
  local arguments=("${@:2}")
  for _ in 1 2 3; do
    echo "$(cost 3 "${arguments[@]//@/1}") $(cost 1 "${arguments[@]//@/10}")"
  done | awk '{ print $0, $4 / $1 }' | sort -gk7 | sed -n 2p |
    awk -v label="$1" '{ printf "%-28s %8d rows %6.2f s, %8d rows %6.2f s: %4.1f times the CPU; client %3.0f MB\n",
      label, $2, $1, $5, $4, $4 / $1, $6 / 1e3 }'
}

# store NAME SPANS EDIT_RATE TRACKS NAMES
store() {
  fabscope-bench generate "$2" 1 "${@:3}" >trace.csv
  fabscope upload trace.csv --name "$1" >/dev/null
}

for size in 1 10; do
  spans=$((size * 100000))
  store "usual$size" $spans 0 20 200
  store "single$size" $spans 0 1 200
  store "single-edited$size" $spans 0.01 1 200
  store "wide$size" $spans 0 $((size * 4000)) 200
  store "named$size" $spans 0 20 $((size * 1000))
  mkdir "npu$size" "program$size"
  fabscope-bench npu $((size * 7000)) "npu$size"
  fabscope-bench program $((size * 5000)) "program$size"
  fabscope upload "npu$size" --name "npu$size" >/dev/null
  fabscope upload "program$size" --name "program$size" >/dev/null
done

compare spans spans usual@ --limit 0
compare "spans of many tracks" spans wide@ --limit 0
compare tracks tracks wide@
compare "timeline of many tracks" timeline wide@
compare "pairs of one track" pairs single@ single-edited@ --limit 0
compare "pairs of many tracks" pairs wide@ wide@ --limit 0
compare stall-list stall-list npu@ --limit 0
compare metrics metrics named@
compare "functions --calls" functions program@ --calls
