#!/usr/bin/env bash
# Kills the server, PostgreSQL, its connections and the clients at random during concurrent uploads.
# Fails if an acknowledged run is lost, or if a run that shows differs from one uploaded in peace.
#   tests/faults/kills.sh [KILLS] [SEED]
set -euo pipefail
kills=${1:-200}
RANDOM=${2:-1}
PATH=${FABSCOPE_BIN:-$(realpath "$(dirname "$0")/../../build/bin")}:$PATH
unset FABSCOPE_DATABASE FABSCOPE_SPOOL FABSCOPE_TOKEN
work=$(mktemp -d)
cd "$work"
trap 'touch stop; kill "$server"; wait; rm -rf "$work"' EXIT

grpc=127.0.0.1:0
start_server() {
  exec {announcement}< <(exec fabscope-server --data-dir data --grpc "$grpc" --http 127.0.0.1:0 2>>server.log)
  server=$!
  read -r -u "$announcement" _ grpc _ || { tail server.log >&2; exit 1; }
  exec {announcement}<&-
  grpc=${grpc#grpc=}
}
sql() { psql -XAtq -v ON_ERROR_STOP=1 -h "$work/data/postgres" -p 5432 -U fabscope postgres -c "$1"; }
upload() { fabscope upload trace.csv --server "$grpc" --project p --commit '' --metric fps=30 --name "$@"; }

start_server
fabscope-bench generate 40000 1 0 >trace.csv
upload reference >/dev/null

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
    0) kill -9 "$server" && start_server ;;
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

fabscope runs --server "$grpc" --project p --format json | jq -r '.runs[].name | split("/")[-1]' | sort >shown
lost=$(sort acknowledged | comm -23 - shown | wc -l)
partial=$(sql "
  WITH contents AS (
    SELECT name, (span_count, status,
      (SELECT array_agg(md5(data) ORDER BY file_index, piece_index) FROM file_pieces p WHERE p.upload_id = r.upload_id),
      (SELECT array_agg(md5(data) ORDER BY kind, number) FROM chunks c WHERE c.import_id = r.import_id),
      (SELECT array_agg(kind ORDER BY kind) FROM import_parts i WHERE i.import_id = r.import_id),
      (SELECT array_agg(value ORDER BY series_id) FROM points WHERE run_id = r.id))::text AS content
    FROM runs r)
  SELECT count(*) FROM contents WHERE content != (SELECT content FROM contents WHERE name = 'reference')")
echo "$kills kills: $(wc -l <acknowledged) runs acknowledged, $(($(wc -l <shown) - 1)) shown, $lost lost, $partial partial"
((lost == 0 && partial == 0))
