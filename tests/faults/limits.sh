#!/usr/bin/env bash
# For each limit on input, checks that an input just past it is refused within a minute by a server
# that can get no more than 1 GiB, and that one right at it is taken. Prints the time and the server's
# peak memory for both. Arguments lower limits, to keep the inputs small; ONLY chooses some.
#   [ONLY='tracks names'] tests/faults/limits.sh [NAME=N...]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
samples=$here/../../deploy/samples
# shellcheck source=tests/faults/common.sh
source "$here/common.sh"
# shellcheck source=tests/faults/limit_inputs.sh
source "$here/limit_inputs.sh"

# These bound no input. The end-to-end tests make calls wait for them, and the tests of SQL pass its own.
waits=" concurrent_downloads concurrent_imports concurrent_queries database_connections drain_seconds queue_seconds stall_seconds "
waits+="sql_answer_bytes sql_memory_bytes sql_rows sql_seconds "
# Nor does this one, which a scenario sets to a byte.
waits+="cache_bytes "
declare -A lowered
for assignment in "$@"; do lowered[${assignment%=*}]=${assignment#*=}; done

# attempt NAME N SECONDS: sets `outcome` to the exit code, and prints the cost.
attempt() {
  rm -rf in && mkdir in
  action=(fabscope upload in --project p --commit '' --server "$grpc")
  "$1" "$2"
  # Resets the peak.
  echo 5 >"/proc/$server/clear_refs"
  local start=${EPOCHREALTIME/[.,]/}
  outcome=0
  timeout "$3" "${action[@]}" >answer 2>&1 || outcome=$?
  printf ' %8d ms %5d MB' "$(((${EPOCHREALTIME/[.,]/} - start) / 1000))" \
    "$(awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$server/status")"
}
fail() { printf '\n%s, with exit code %d:\n' "$1" "$outcome"; tail -c 1000 answer; failed=1; }

failed=0
printf '%-20s %12s %20s %20s\n' limit value 'just past it' 'right at it'
for assignment in $(fabscope-server --list-limits); do
  name=${assignment%=*}
  [[ $waits != *" $name "* && " ${ONLY:-$name} " == *" $name "* ]] || continue
  value=${lowered[$name]:-${assignment#*=}}
  FABSCOPE_LIMITS=$name=$value start_server
  printf '%-20s %12d' "$name" "$value"
  prlimit --pid "$server" --data=$((1 << 30)):
  attempt "$name" $((value + 1)) 60
  if ((outcome == 0)) || ! grep -q "$refusal" answer; then fail "Not refused with '$refusal'"; fi
  prlimit --pid "$server" --data=unlimited:
  attempt "$name" "$value" 600
  ((outcome == 0)) || fail "Not taken"
  echo
  kill "$server" && wait "$server"
done
exit "$failed"
