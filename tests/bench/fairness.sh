#!/usr/bin/env bash
# Measures how long one project's upload takes behind another's backlog, beside its time on an idle
# server; docs/performance.md has the method.
samples=$(realpath "$(dirname "$0")/../../deploy/samples")
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

upload="fabscope upload $samples/frames --project small --name r\$(date +%s%N)"
idle=$(medians 9 "$upload")

fabscope-bench generate 2000000 1 0 >large.csv
for n in {1..24}; do fabscope upload large.csv --name "r$n" >/dev/null 2>&1 & backlog+=($!); done
# A farm's clients do not share the server's cores, so let these finish sending first.
pieces=$((24 * (($(stat -c %s large.csv) - 1) / (2 << 20) + 1)))
count() { psql -XAt -h "$work/data/postgres" -U fabscope postgres -c "SELECT count(*) FROM $1"; }
while true; do
  sent=$(count "file_pieces JOIN uploads u ON u.id = upload_id WHERE u.project = 'bench'")
  ((sent < pieces)) || break
  sleep 0.2
done
busy=$(medians 3 "$upload")
left=$((24 - $(count "runs JOIN projects p ON p.id = project_id WHERE p.name = 'bench'")))
wait "${backlog[@]}"
((left > 4)) || { echo "The backlog ended too soon to measure." >&2; exit 1; }
awk -v idle="$idle" -v busy="$busy" \
  'BEGIN { printf "upload behind a backlog %7.3f s   idle %7.3f s   %.1f times as long\n", busy, idle, busy / idle }'
