# shellcheck shell=bash
# What the scenarios share. Each is a function, which its script runs when given its name.
# FABSCOPE_BIN can name another release's programs, to see that a test fails there.
set -euo pipefail
scenarios=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034 # The tests use it.
samples=$scenarios/../../deploy/samples
# shellcheck source=tests/faults/common.sh
source "$scenarios/../faults/common.sh"
server=
export FABSCOPE_PROJECT=p
umask 022

# Processes that would outlive a failed test.
helpers=()
clean_up() {
  kill -CONT "${helpers[@]}" 2>/dev/null || true
  kill "${helpers[@]}" "$server" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap clean_up EXIT

fail() { echo "FAILED: $*" >&2; exit 1; }
skip() { echo "Skipped: $*"; exit 77; }
needs() {
  command -v "$1" >/dev/null && return
  [[ -z ${FABSCOPE_REQUIRE_TOOLS:-} ]] || fail "$1 is not on PATH"
  skip "$1 is not on PATH"
}

serve() {
  start_server
  export FABSCOPE_SERVER=$grpc
}

expect_equal() { [[ $1 == "$2" ]] || fail "expected '$2', but got '$1'"; }
expect_text() { grep -qF -- "$2" "$1" || fail "expected '$2' in: $(cat "$1")"; }

# refuses TEXT COMMAND...: the command must exit with 2, and say the text.
refuses() {
  local text=$1 code=0
  shift
  "$@" >refusal 2>&1 || code=$?
  ((code == 2)) || fail "'$*' gave the exit code $code: $(cat refusal)"
  expect_text refusal "$text"
}

# await COMMAND...: until it succeeds.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited in vain for: $*"
    sleep 0.1
  done
}

has_ended() { ! kill -0 "$server" 2>/dev/null; }
sql_is() { [[ $(sql "$1") == "$2" ]]; }
run_names() { fabscope runs --format json | jq -r '[.runs[].name | split("/")[-1]] | join(" ")'; }
stored_files() { fabscope show "$1" --format json | jq -r '[.files[].path] | join(" ")'; }

# A relay to the server at `relay`, which records in the file `relayed` all that clients send.
start_relay() {
  socat -d -d -r relayed TCP-LISTEN:0,bind=127.0.0.1,fork "TCP:$grpc" 2>relay.log &
  helpers+=($!)
  await grep -q 'listening on' relay.log
  # shellcheck disable=SC2034 # The tests use it.
  relay=$(grep -m1 -o '127.0.0.1:[0-9]*' relay.log)
}

# lock_table TABLE [MODE]: makes whoever writes to it wait, until `unlock_table`.
lock_table() {
  sql "BEGIN; LOCK TABLE $1 IN ${2:-EXCLUSIVE} MODE; SELECT pg_sleep(120)" >/dev/null 2>&1 &
  await sql_is "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" 1
}
await_blocked() { await sql_is "SELECT count(*) >= $1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'" t; }
unlock_table() { sql "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" >/dev/null; }
