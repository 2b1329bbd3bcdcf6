#!/usr/bin/env bash
# Measures ingest and summaries beside DuckDB on a synthetic trace; docs/performance.md has the
# method. Needs the build of tests/run.sh, `duckdb` on PATH, and 4 GB under TMPDIR.
# FABSCOPE_RELEASE_BIN can name a folder with the programs of an earlier release, to measure that too.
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

# growth DATA_FOLDER: the bytes of all tables, those of the kept files, and the spans.
growth() {
  psql -XAt -F ' ' -h "$work/$1/postgres" -U fabscope postgres -c "SELECT sum(pg_total_relation_size(relid)),
    pg_total_relation_size('file_pieces'), (SELECT sum(span_count) FROM runs) FROM pg_stat_user_tables"
}

uploads=("$(upload small.csv)" 'rm -f duck.db; duckdb duck.db -f load.sql')
folders=(data)
if [[ -n ${FABSCOPE_RELEASE_BIN:-} ]]; then
  exec {released}< <(exec "$FABSCOPE_RELEASE_BIN/fabscope-server" --data-dir release --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>release.log)
  others+=($!)
  read -r -u "$released" _ release_grpc _
  release_upload="$FABSCOPE_RELEASE_BIN/fabscope upload --server ${release_grpc#grpc=}"
  uploads+=("$release_upload small.csv --name r\$(date +%s%N)")
  folders+=(release)
fi
medians 15 "${uploads[@]}" | awk '{
  printf "%-28s %7.3f s   DuckDB %7.3f s   %5.2f times as fast\n", "upload to queryable", $1, $2, $2 / $1
  if (NF > 2) printf "%-28s %7.3f s  release %7.3f s   %5.2f times as fast\n", "", $1, $3, $3 / $1 }'
for folder in "${folders[@]}"; do
  growth "$folder" | awk -v folder="$folder" \
    '{ printf "%-28s %7.2f bytes a span, of which %.2f are the kept file\n", "all tables in " folder, $1 / $3, $2 / $3 }'
done
compare "importer alone, one thread" 5 'fabscope-bench import small.csv' "rm -f duck.db; duckdb duck.db -c 'SET threads = 1' -f load.sql"
compare "whole-run summary" 31 'fabscope summary bench/latest' "duckdb -readonly duck.db -c '$aggregate'"
fabscope-bench import small.csv | awk '{ printf "%-28s %7.2f bytes a span\n", "chunks", $4 / $1 }'

# Both must have done the same work.
duckdb -readonly -csv -noheader duck.db -c "SELECT 'clSynthetic' || name, count(*), sum(duration_ms) FROM spans GROUP BY name" |
  sort >theirs
fabscope summary bench/latest --table opencl_api_calls --format csv 2>/dev/null |
  awk -F, 'NR > 1 { printf "%s,%d,%.6f\n", $1, $2, $3 }' | sort >ours
diff theirs ours

# Each of the corpus's VTF files of a megabyte or more as a run, five times, since tables grow by whole pages.
if [[ -n ${FABSCOPE_RELEASE_BIN:-} && -n ${FABSCOPE_CORPUS:-} ]]; then
  before="$(growth data) $(growth release)"
  find "$FABSCOPE_CORPUS" -name '*.csv' -size +1000k -exec grep -lZ '^VTF File' {} + | while IFS= read -r -d '' file; do
    for _ in {1..5}; do
      fabscope upload "$file" --name "r$(date +%s%N)"
      $release_upload "$file" --name "r$(date +%s%N)"
    done
  done >/dev/null 2>&1
  echo "$before $(growth data) $(growth release)" | awk '{
    printf "%-28s %7.2f of the release'"'"'s room; the kept files alone %.2f\n", "large files of the corpus",
      ($7 - $1) / ($10 - $4), ($8 - $2) / ($11 - $5) }'
fi

fabscope-bench generate $((10 * spans)) 1 0 >large.csv
sync
medians 3 "$(upload small.csv)" "$(upload large.csv)" |
  awk '{ printf "%-28s %7.3f s   %.1f times as long\n", "upload of ten times the spans", $2, $2 / $1 }'
awk '/^VmHWM/ { printf "%-28s %7.0f MB\n", "peak memory of the server", $2 * 1024 / 1e6 }' "/proc/$server/status"
