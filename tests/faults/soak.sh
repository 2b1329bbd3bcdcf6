#!/usr/bin/env bash
# Runs 32 uploaders, which never pause, and 32 readers of a summary. Prints the server's memory and the
# summary's 99th percentile, idle and under load. Fails on any error but "busy". Each reader makes up to
# RATE calls a second; 0 means no pause.
#   tests/faults/soak.sh [SECONDS] [RATE]
set -euo pipefail
seconds=${1:-600}
pace=()
((${2:-1} == 0)) || pace=(--rate "${2:-1}/s")
# shellcheck source=tests/faults/common.sh
source "$(dirname "$0")/common.sh"

# Appends the seconds that each of 20 summaries took to the given file. Further arguments go to curl.
read_summaries() {
  curl --silent --show-error --fail --write-out '%{stderr}%{time_total}\n' \
    --json '{"run": "projects/p/runs/reference"}' \
    "http://$http/fabscope.v1.SummaryService/GetSummary?[1-20]" --fail-early "${@:2}" >/dev/null 2>>"$1"
}
p99_ms() { sort -g "$@" | awk '{ times[NR] = $1 } END { printf "%.1f", 1000 * times[int(NR * 0.99)] }'; }

start_server
store_reference 40000
for _ in {1..50}; do read_summaries idle; done

touch errors
clients=()
for client in {1..32}; do
  for ((n = 0; ; ++n)); do
    [[ ! -e stop ]] || break
    if upload "r$client-$n" --retries 0 >/dev/null 2>"error$client"; then
      echo "r$client-$n" >>acknowledged
    else
      grep -q busy "error$client" || cat "error$client" >>errors
    fi
  done &
  clients+=($!)
  until [[ -e stop ]]; do
    # Paced readers that began together would go on asking at the same instant.
    ((${#pace[@]} == 0)) || sleep "0.$((RANDOM % 10))$((RANDOM % 10))"
    read_summaries "loaded$client" "${pace[@]}" || echo "a summary failed" >>errors
  done &
  clients+=($!)
done
printf 'Resident MB, after each tenth:'
for _ in {1..10}; do
  sleep "$((seconds / 10))"
  printf ' %d' "$(($(ps -o rss= -p "$server") / 1024))"
done
echo
touch stop
wait "${clients[@]}"

echo "Summary p99: $(p99_ms idle) ms idle, $(p99_ms loaded*) ms in $(cat loaded* | wc -l) calls under load"
audit "$seconds s, $(wc -l <errors) errors"
head errors
[[ ! -s errors ]]
