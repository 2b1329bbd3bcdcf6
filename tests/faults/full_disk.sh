#!/usr/bin/env bash
# Fills the private database's disk during uploads, and frees it again. Fails if an upload ends
# without naming the database, if a run is lost or partial, or if the server does not come back.
set -euo pipefail
# shellcheck source=tests/faults/common.sh
source "$(dirname "$0")/common.sh"

mkdir data
if ! mount -t tmpfs -o size=200m,mode=755 fabscope data 2>/dev/null; then
  echo "Skipped: mounting a small disk needs root."
  trap 'rm -rf "$work"' EXIT
  exit 77
fi
start_server
store_reference 40000
touch acknowledged

# With little room a table cannot grow; with more, the next file of the write-ahead log cannot.
for room_kb in 0 1500 6000; do
  cat /dev/zero >data/filler 2>/dev/null || truncate --size "-${room_kb}K" data/filler
  for ((n = 0; ; ++n)); do
    upload "full$room_kb-$n" --retries 0 >/dev/null 2>error || break
    echo "full$room_kb-$n" >>acknowledged
  done
  grep "the database is unavailable" error || { cat error >&2; exit 1; }
  rm data/filler
  upload "freed$room_kb" >/dev/null
  echo "freed$room_kb" >>acknowledged
done
audit "3 full disks"
