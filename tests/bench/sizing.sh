#!/usr/bin/env bash
# Measures what one run costs an installation; docs/reference/scaling.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

sql() { psql -XAtq -v ON_ERROR_STOP=1 -h "$work/data/postgres" -p 5432 -U fabscope postgres -c "$1"; }
stored_bytes() { sql 'VACUUM FULL' && sql "SELECT pg_database_size('postgres')"; }
cpu_ticks() {
  local postgres
  postgres=$(head -n 1 data/postgres/data/postmaster.pid)
  for process in "$server" "$postgres" $(pgrep --parent "$postgres"); do cat "/proc/$process/stat"; done |
    awk '{ ticks += $14 + $15 + $16 + $17 } END { print ticks }'
}

printf '%10s %10s %10s %10s %10s\n' spans 'file KB' 'CPU ms' 'stored KB' 'pruned KB'
for case in 1000:100 100000:40 2000000:5; do
  spans=${case%:*} runs=${case#*:}
  fabscope-bench generate "$spans" 1 0 >trace.csv
  empty=$(stored_bytes) ticks=$(cpu_ticks)
  for ((run = 0; run < runs; ++run)); do
    fabscope upload trace.csv --test "t$spans" --name "r$spans-$run" >/dev/null 2>&1
  done
  ticks=$(($(cpu_ticks) - ticks)) full=$(stored_bytes)
  sql "UPDATE runs SET create_time = now() - interval '2 days'"
  fabscope prune --keep-days 1 >/dev/null
  until [[ $(sql 'SELECT count(*) FROM file_pieces') == 0 && $(sql 'SELECT count(*) FROM chunks') == 0 ]]; do sleep 1; done
  printf '%10d %10d %10d %10d %10d\n' "$spans" $(($(stat -c %s trace.csv) / 1000)) \
    $((1000 * ticks / $(getconf CLK_TCK) / runs)) $(((full - empty) / runs / 1000)) $((($(stored_bytes) - empty) / runs / 1000))
done
echo "Metrics of a run: $(sql 'SELECT count(*) / count(DISTINCT run_id) FROM points')"
