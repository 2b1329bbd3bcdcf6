#!/usr/bin/env bash
# Measures lists and series with 10,000 and 100,000 synthetic runs; docs/performance.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

exec {second}< <(exec fabscope-server --data-dir large --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>large.log)
large_server=$!
trap 'kill "$server" "$large_server"; wait; rm -rf "$work"' EXIT
read -r -u "$second" _ _ large_http

# fill DATA_DIR RUNS TESTS: the tests take turns, and each run has 20 metrics.
fill() {
  PGOPTIONS=--client-min-messages=warning psql -Xq -v ON_ERROR_STOP=1 -v runs="$2" -v tests="$3" -h "$PWD/$1/postgres" -p 5432 -U fabscope postgres <<'END'
TRUNCATE projects, uploads, imports RESTART IDENTITY CASCADE;
INSERT INTO projects (name) VALUES ('bench');
INSERT INTO uploads (project, request_id, request) SELECT 'bench', n, '' FROM generate_series(1, :runs) n;
INSERT INTO imports (expire_time) SELECT NULL FROM generate_series(1, :runs);
INSERT INTO runs (project_id, name, fingerprint, upload_id, import_id, test, commit, branch, run_order,
                  labels, status, platform, target, span_count, warning_count, revisions)
SELECT 1, 'r' || n, n, n, n, 't' || n % :tests, md5(n::text), 'main', n, '{"board": "u50"}', 'ok', 'u50',
       'hardware', 0, 0, ''
FROM generate_series(1, :runs) n;
INSERT INTO series (project_id, test, platform, target, metric, subject, source, digest)
SELECT 1, 't' || n % :tests, 'u50', 'hardware', 'cu.total_ms', 'k' || n / :tests, 'reported', sha256(n::text::bytea)
FROM generate_series(0, 20 * :tests - 1) n;
INSERT INTO points
SELECT runs.id, series.id, 40 + random(), 'good', '' FROM runs JOIN series USING (test) ORDER BY runs.id;
VACUUM ANALYZE;
CHECKPOINT;
END
}

# compare TITLE METHOD REQUEST ITEMS COUNT: the two servers take turns, for `rounds` calls each.
rounds=31
compare() {
  local round address
  for ((round = 0; round < rounds; ++round)); do
    for address in "${http#http=}" "${large_http#http=}"; do
      curl -fsS --noproxy '*' -o answer.json -w '%{time_total} ' --json "$3" "http://$address/fabscope.v1.$2"
      [[ $(jq "$4 | length" answer.json) == "$5" ]]
    done
    echo
  done >seconds
  jq -Rrs --arg title "$1" '[splits("\n") | [splits(" ") | tonumber?] | select(length > 0)] | transpose
    | map(sort | .[length / 2 | floor] * 1000) | [$title, .[0], .[1], .[1] / .[0]] | @tsv' seconds |
    awk -F '\t' '{ printf "%-32s %7.1f ms at 10,000 runs, %7.1f ms at 100,000: %.2f times\n", $1, $2, $3, $4 }'
}
fill data 10000 200
fill large 100000 200
status=(DashboardService/GetStatus '{"parent": "projects/bench"}' '[.tests[].figures[0].trend[]]' 4000)
metrics=$(jq -nc '[range(20) | {metric: "cu.total_ms", subject: "k\(.)"}]')
echo "With 200 tests"
compare "A page of 100 runs" RunService/ListRuns '{"parent": "projects/bench"}' .runs 100
rounds=1 compare "The status, all of it new" "${status[@]}"
compare "The status" "${status[@]}"
compare "1,000 runs by 20 metrics" DashboardService/GetRunTable "{\"parent\": \"projects/bench\", \"metrics\": $metrics}" \
  '[.runs[].values[] | numbers]' 20000
[[ -z ${ONLY_DASHBOARD:-} ]] || exit 0

fill data 10000 10
fill large 100000 10
echo "With 10 tests"
compare "A page of 100 runs" RunService/ListRuns '{"parent": "projects/bench"}' .runs 100
compare "The same, of one test" RunService/ListRuns '{"parent": "projects/bench", "filter": "test = t3"}' .runs 100
compare "A series of 1,000 points" HistoryService/GetHistory \
  '{"parent": "projects/bench", "scope": {"test": "t3"}, "metric": "cu.total_ms", "subject": "k7"}' .points 1000
compare "The check of a run" CheckService/CheckRuns '{"run": "projects/bench/runs/latest"}' '.tests[0].results' 21
