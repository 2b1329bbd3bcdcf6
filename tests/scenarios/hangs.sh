#!/usr/bin/env bash
# Calls end, and the server stays small and answers, whatever the database and other callers do.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

postgres_processes() {
  local postmaster
  postmaster=$(head -1 data/postgres/data/postmaster.pid)
  echo "$postmaster"
  pgrep -P "$postmaster"
}

# Starts a second server on a database of the first one's PostgreSQL, and points the CLI at it.
serve_from() {
  exec {announcement}< <(exec fabscope-server --database "$1" --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>>second.log)
  helpers+=($!)
  read -r -u "$announcement" _ grpc _
  export FABSCOPE_SERVER=${grpc#grpc=}
}

test_FrozenDatabaseFailsCallsAndTheRunIsSpooled() {
  serve
  fabscope upload "$samples/frames" --name before
  mapfile -t helpers < <(postgres_processes)
  kill -STOP "${helpers[@]}"
  curl -si --noproxy '*' --max-time 60 -H 'content-type: application/json' -d '{}' \
    "http://$http/fabscope.v1.RunService/ListProjects" >answer &
  local asker=$!
  timeout 60 fabscope upload "$samples/frames" --name during --spool spool >outcome 2>&1 ||
    fail "no run was spooled within a minute"
  expect_text outcome 'the database is unavailable'
  expect_text outcome 'Kept in spool/000001'
  wait $asker
  expect_text answer ERROR_REASON_DATABASE_UNAVAILABLE

  kill -CONT "${helpers[@]}"
  helpers=()
  fabscope flush --spool spool
  expect_equal "$(run_names)" 'during before'
}

test_ServerStopsWhileItsDatabaseIsFrozen() {
  serve
  mapfile -t helpers < <(postgres_processes)
  kill -STOP "${helpers[@]}"
  kill "$server"
  await has_ended
  kill -CONT "${helpers[@]}"
  helpers=()
  serve
  fabscope projects
}

test_AnUploadFindsAServerThatIsBackAtItsNextTry() {
  serve
  local address=$grpc
  kill "$server"
  await has_ended
  serve
  # Its three pauses end within three seconds, and gRPC by itself looks only every five.
  fabscope upload "$samples/frames" --name r --server "$address" --retries 3 2>outcome &
  local uploader=$!
  await grep -q 'trying again' outcome
  socat "TCP-LISTEN:${address#*:},bind=127.0.0.1,reuseaddr,fork" "TCP:$grpc" &
  helpers+=($!)
  wait $uploader
  expect_equal "$(run_names)" r
}

test_ReadOnlyDatabaseSpoolsTheRun() {
  serve
  sql 'CREATE DATABASE demoted'
  serve_from "host=$work/data/postgres user=fabscope dbname=demoted"
  sql 'ALTER DATABASE demoted SET default_transaction_read_only = on'
  sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'demoted'"
  fabscope upload "$samples/frames" --name r --spool spool --retries 1 2>outcome
  expect_text outcome read-only
  sql 'ALTER DATABASE demoted RESET default_transaction_read_only'
  fabscope flush --spool spool
  expect_equal "$(run_names)" r
}

test_RoleThatCannotCreateTablesIsToldWhatToGrant() {
  serve
  sql 'CREATE DATABASE borrowed'
  sql 'CREATE ROLE guest LOGIN; GRANT ALL ON DATABASE borrowed TO guest'
  local database="host=$work/data/postgres user=guest dbname=borrowed"
  refuses 'GRANT CREATE ON SCHEMA public' fabscope-server --database "$database"
  sql 'ALTER DATABASE borrowed OWNER TO guest'
  serve_from "$database"
  fabscope projects
}

test_PoolerWithFewConnectionsHoldsUpNoUpload() {
  needs pgbouncer
  serve
  sql 'CREATE DATABASE pooled'
  # PgBouncer does not run as root, and PostgreSQL's socket is for its own account.
  local account
  account=$(stat -c %U data/postgres)
  chmod 755 .
  install -d -o "$account" pooler
  cat >pooler/pgbouncer.ini <<END
[databases]
pooled = host=$work/data/postgres port=5432 user=fabscope
[pgbouncer]
unix_socket_dir = $work/pooler
auth_type = any
pool_mode = transaction
default_pool_size = 2
END
  local as_account=()
  ((EUID != 0)) || as_account=(--user "$account")
  pgbouncer "${as_account[@]}" pooler/pgbouncer.ini 2>pooler.log &
  helpers+=($!)
  await test -S pooler/.s.PGSQL.6432
  serve_from "host=$work/pooler port=6432 user=fabscope dbname=pooled"
  fabscope-bench generate 100000 1 0 >trace.csv
  seq 6 | timeout 60 xargs -P 6 -I{} fabscope upload trace.csv --name r{} || fail "the uploads hung"
  expect_equal "$(run_names | wc -w)" 6
}

store_large_run() {
  fabscope-bench generate 600000 1 0 >trace.csv
  fabscope upload trace.csv --name large
}
calls_in_progress() { curl -s --noproxy '*' "http://$http/metrics" | awk '/^fabscope_running_calls/ { print $2 }'; }
has_calls() { (($(calls_in_progress) >= $1)); }
is_idle() { ! has_calls 1; }

test_StalledDownloadsLeaveTheServerSmallAndAnswering() {
  serve
  store_large_run
  fabscope upload "$samples/frames" --project other --name small
  # Resets the peak.
  echo 5 >"/proc/$server/clear_refs"
  local run='%22run%22:%22projects/p/runs/large%22' n
  local routes=("RunService/DownloadFile?encoding=json&message=%7B$run,%22path%22:%22trace.csv%22%7D"
    "TimelineService/ExportTrace?encoding=json&message=%7B$run%7D")
  for ((n = 0; n < 250; ++n)); do
    exec {stalled}<>"/dev/tcp/${http%:*}/${http#*:}"
    printf 'GET /fabscope.v1.%s HTTP/1.1\r\nHost: %s\r\n\r\n' "${routes[n % 2]}" "$http" >&"$stalled"
  done
  await has_calls 250
  sleep 10
  fabscope runs --timeout 10
  fabscope download other/small --timeout 10 --output copy
  diff -r "$samples/frames" copy
  local peak_mb
  peak_mb=$(awk '/^VmHWM/ { print int($2 * 1024 / 1e6) }' "/proc/$server/status")
  echo "The server's peak was $peak_mb MB."
  ((peak_mb < 400)) || fail "the server took $peak_mb MB"
  await is_idle
}

test_ReaderThatStopsIsDroppedAndASlowOneIsNot() {
  FABSCOPE_LIMITS=stall_seconds=2 serve
  store_large_run
  mkfifo pipe
  exec {unread}<>pipe
  fabscope export p/large --output pipe 2>outcome {unread}>&- &
  helpers+=($!)
  await has_calls 1
  await is_idle
  expect_text server.log reader_dropped
  cat pipe >/dev/null {unread}>&- &
  helpers+=($!)
  await grep -q 'nothing is read' outcome

  local query='encoding=json&message=%7B%22run%22:%22projects/p/runs/large%22,%22path%22:%22trace.csv%22%7D'
  curl -sf --noproxy '*' --limit-rate 8M "http://$http/fabscope.v1.RunService/DownloadFile?$query" | cmp - trace.csv
}

test_ADownloadEndsWithItsToken() {
  serve
  store_large_run
  FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token)
  export FABSCOPE_TOKEN
  local reader
  reader=$(fabscope token create --all-projects --role read 2>/dev/null)
  mkfifo pipe
  exec {unread}<>pipe
  FABSCOPE_TOKEN=$reader fabscope export p/large --output pipe 2>outcome {unread}>&- &
  helpers+=($!)
  head -c 1 pipe >/dev/null
  fabscope token revoke 2
  sleep 1
  cat pipe >/dev/null {unread}>&- &
  helpers+=($!)
  await grep -q 'was revoked' outcome
}

test_BacklogOfOneProjectLeavesRoomForAnother() {
  serve
  fabscope upload --metric fps=1 --project busy
  # Only imports of traces write chunks, so these stay in progress.
  lock_table chunks
  local n
  for ((n = 0; n < 8; ++n)); do
    fabscope upload "$samples/frames" --project busy --name "r$n" >/dev/null &
    helpers+=($!)
  done
  await sql_is 'SELECT count(*) FROM file_pieces' 40
  await has_calls 8
  timeout 15 fabscope upload --metric fps=1 --project other || fail "the other project's upload had to wait"
  unlock_table
  wait "${helpers[@]}"
}

test_SearchesByNameWaitForTheirTurn() {
  FABSCOPE_LIMITS=concurrent_queries=1,queue_seconds=1 serve
  fabscope upload "$samples/frames" --name r
  reason_of() {
    curl -si --noproxy '*' --max-time 20 -H 'content-type: application/json' \
      -d '{"run": "projects/p/runs/r", "filter": {"names": ["*sync*"]}}' "http://$http/fabscope.v1.TimelineService/$1"
  }
  lock_table import_parts 'ACCESS EXCLUSIVE'
  reason_of GetTimeline >first &
  await_blocked 1
  for method in GetTimeline ListSpans; do
    reason_of $method >answer
    expect_text answer ERROR_REASON_BUSY
  done
  unlock_table
  await grep -q '200 OK' first
}

"test_$1"
