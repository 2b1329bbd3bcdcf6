#!/usr/bin/env bash
# Measures ingest and summaries beside DuckDB on a synthetic trace; docs/performance.md has the
# method. Needs the build of tests/run.sh, `duckdb` on PATH, and 4 GB under TMPDIR.
#   tests/bench/ingest.sh [SPANS]
spans=${1:-2000000}
command -v duckdb >/dev/null || { echo "Put duckdb on PATH; conda-forge has it as duckdb-cli." >&2; exit 2; }
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

fabscope-bench generate "$spans" 1 0 >small.csv
cat >load.sql <<END
CREATE TEMP TABLE events AS SELECT id, start_id, time_ms, track, name FROM read_csv('small.csv',
  skip = $(grep -n -m1 '^EVENTS' small.csv | cut -d: -f1), header = false, auto_detect = false, ignore_errors = true,
  columns = {id: BIGINT, start_id: BIGINT, time_ms: 'DECIMAL(18,6)', track: INT, type: VARCHAR, name: INT});
CREATE TABLE spans AS SELECT s.track, s.name, s.time_ms AS start_ms, e.time_ms - s.time_ms AS duration_ms
  FROM events s JOIN events e ON e.start_id = s.id WHERE s.start_id = 0 AND e.start_id != 0;
END
aggregate='SELECT name, count(*), sum(duration_ms), min(duration_ms), avg(duration_ms), max(duration_ms) FROM spans GROUP BY name'

compare() {
  local label=$1
  shift
  medians "$@" | awk -v label="$label" '{ printf "%-28s %7.3f s   DuckDB %7.3f s   %5.2f times as fast\n", label, $1, $2, $2 / $1 }'
}

upload() { echo "fabscope upload $1 --name r\$(date +%s%N)"; }

compare "upload to queryable" 15 "$(upload small.csv)" 'rm -f duck.db; duckdb duck.db -f load.sql'
psql -XAt -F ' ' -h "$work/data/postgres" -U fabscope postgres -c "SELECT pg_total_relation_size('file_pieces'),
  sum(pg_total_relation_size(relid)), (SELECT sum(span_count) FROM runs) FROM pg_stat_user_tables" |
  awk '{ printf "%-28s %7.2f bytes a span, of which %.2f are the kept file\n", "all tables", $2 / $3, $1 / $3 }'
compare "importer alone, one thread" 5 'fabscope-bench import small.csv' "rm -f duck.db; duckdb duck.db -c 'SET threads = 1' -f load.sql"
compare "whole-run summary" 31 'fabscope summary bench/latest' "duckdb -readonly duck.db -c '$aggregate'"
fabscope-bench import small.csv | awk '{ printf "%-28s %7.2f bytes a span\n", "chunks", $4 / $1 }'

# Both must have done the same work.
duckdb -readonly -csv -noheader duck.db -c "SELECT 'clSynthetic' || name, count(*), sum(duration_ms) FROM spans GROUP BY name" |
  sort >theirs
fabscope summary bench/latest --table opencl_api_calls --format csv 2>/dev/null |
  awk -F, 'NR > 1 { printf "%s,%d,%.6f\n", $1, $2, $3 }' | sort >ours
diff theirs ours

fabscope-bench generate $((10 * spans)) 1 0 >large.csv
sync
medians 3 "$(upload small.csv)" "$(upload large.csv)" |
  awk '{ printf "%-28s %7.3f s   %.1f times as long\n", "upload of ten times the spans", $2, $2 / $1 }'
awk '/^VmHWM/ { printf "%-28s %7.0f MB\n", "peak memory of the server", $2 * 1024 / 1e6 }' "/proc/$server/status"
