#!/usr/bin/env bash
# Measures SQL beside sqlite3, on synthetic traces; docs/performance.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"
spans=${SPANS:-2000000}

for size in 1 10; do
  fabscope-bench generate $((size * spans)) 1 0 >trace.csv
  fabscope upload trace.csv --commit '' --name "r$size" >/dev/null
done
fabscope export r1 -o spans.csv
sqlite3 peer.db "CREATE TABLE spans (track TEXT, role TEXT, clock TEXT, unit TEXT, name TEXT, start INTEGER, duration INTEGER,
  detail TEXT, bytes INTEGER, address TEXT, value REAL, start_ns NUMERIC, duration_ns NUMERIC, id INTEGER, layer TEXT,
  waits_for TEXT)" '.import --csv --skip 1 spans.csv spans'

grouping='SELECT name, count(*), sum(duration) FROM spans GROUP BY name'
diff <(fabscope sql r1 "$grouping" --format json | jq -r '.table.rows[] | join("|")') <(sqlite3 peer.db "$grouping")
medians 5 "fabscope sql r1 '$grouping'" "sqlite3 peer.db '$grouping'" "fabscope sql r10 '$grouping'" |
  awk '{ printf "GROUP BY name: %.2f s, and sqlite3 %.2f s: %.2f times. At ten times the spans %.2f s\n", $1, $2, $1 / $2, $3 }'

# part RUN SHARE: a query on that share of the run's time, from its middle.
part() {
  fabscope sql "$1" "SELECT max(start) / 2, max(start) / 2 + max(start) / $2 FROM spans" --format json |
    jq -r --arg run "$1" '.table.rows[0] | "fabscope sql \($run) \"SELECT name, count(*), sum(duration) FROM spans WHERE start BETWEEN \(.[0]) AND \(.[1]) GROUP BY name\""'
}
medians 21 "$(part r1 1000)" "$(part r10 1000)" |
  awk '{ printf "A thousandth of the run: %.1f ms, and at ten times the spans %.1f ms: %.2f times\n", 1000 * $1, 1000 * $2, $2 / $1 }'
