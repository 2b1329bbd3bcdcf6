#!/usr/bin/env bash
# Kills the server, PostgreSQL, its connections and the clients at random during concurrent uploads.
# Fails if an acknowledged run is lost, or if a run that shows differs from one uploaded in peace.
#   tests/faults/kills.sh [KILLS] [SEED]
set -euo pipefail
kills=${1:-200}
RANDOM=${2:-1}
# shellcheck source=tests/faults/common.sh
source "$(dirname "$0")/common.sh"

start_server
# Of nine pieces, so that each import begins while they arrive.
store_reference 240000

# Some uploaders give up at once, and some try again.
uploaders=()
for retries in 0 2 8; do
  for ((n = 0; ; ++n)); do
    [[ ! -e stop ]] || break
    if upload "r$retries-$n" --retries "$retries"; then echo "r$retries-$n" >>acknowledged; else sleep 0.2; fi
  done >/dev/null 2>&1 &
  uploaders+=($!)
done

for ((done_kills = 0; done_kills < kills; )); do
  sleep "0.$((RANDOM % 9))$((RANDOM % 10))"
  case $((RANDOM % 4)) in
    0) kill -9 "$server" && start_server_at "$grpc" ;;
    1) kill -9 "$(head -1 data/postgres/data/postmaster.pid)" || continue
       until sql "SELECT 1" >/dev/null; do sleep 0.1; done ;;
    2) sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE backend_type = 'client backend' AND pid != pg_backend_pid()" >/dev/null || continue ;;
    3) pkill -9 -x -P "${uploaders[RANDOM % 3]}" fabscope || continue ;;
  esac 2>/dev/null
  ((++done_kills))
done
touch stop
wait "${uploaders[@]}"

audit "$kills kills"
