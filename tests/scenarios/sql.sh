#!/usr/bin/env bash
# SQL must give what the summary and the CSV export give.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# Rows of a summary's table, a key, a count and a total in milliseconds.
query="
  SELECT CASE layer WHEN 'native' THEN 'native_api_calls' WHEN 'hal' THEN 'hal_api_calls'
           ELSE iif(layer = 'opencl_low_overhead' AND EXISTS (SELECT 1 FROM spans WHERE layer = 'opencl' AND role = 'host_api'),
                    'low_overhead_api_calls', 'opencl_api_calls') END,
         name, count(*), sum(duration) / 1e6
  FROM spans WHERE role = 'host_api' GROUP BY 1, 2
  UNION ALL SELECT 'kernels', kernel, count(*), sum(duration) / 1e6 FROM enqueues GROUP BY 2
  UNION ALL SELECT 'host_transfers', direction, count(*), sum(duration) / 1e6 FROM transfers GROUP BY 2
  UNION ALL SELECT 'compute_units', compute_unit, count(*), sum(duration) / 1e6 FROM spans
    WHERE role = 'cu_execution' AND (clock = 'host' OR NOT EXISTS (SELECT 1 FROM spans WHERE role = 'cu_execution' AND clock = 'host'))
    GROUP BY 2
  UNION ALL SELECT 'user_ranges', name, count(*), sum(duration) / 1e6 FROM spans WHERE role = 'user' AND NOT instant GROUP BY 2
  UNION ALL SELECT 'layers', name, count(*), NULL FROM spans WHERE role = 'layer' GROUP BY 2
  UNION ALL SELECT 'tile_stalls', tile, NULL, sum(coalesce(value, duration)) FROM spans JOIN tracks ON tracks.id = track_id
    WHERE spans.activity = 'lock_stall' AND tracks.track LIKE '%/Core/%' GROUP BY 2"

compare_run() {
  fabscope sql latest "$query" --format json | jq '.table.rows | sort' >by_sql
  fabscope summary latest --source trace --format json >tables
  expect_equal "$(jq -r '.tables[] | (.columns | length) as $width | select(any(.rows[]; length != $width)) | .id' tables)" ""
  jq <tables '[.tables[] | .id as $table | [.columns[].id] as $ids
    | .rows[] | [$ids, .] | transpose | map({(.[0]): .[1]}) | add
    | if $table == "tile_stalls" then select(.kind == "lock") | [$table, .tile, null, .cycles]
      elif $table == "layers" then [$table, .layer, .calls, null]
      elif $table | test("_api_calls$|^(kernels|host_transfers|compute_units|user_ranges)$")
      then [$table, .function // .compute_unit // .direction // .kernel // .label, .calls // .enqueues // .transfers // .count, .total_ms]
      else empty end]
    | group_by(.[:2]) | map(.[0][:2] + [(map(.[2]) | add), (map(.[3]) | add)])' >by_summary
  jq -cs 'transpose[] | select(.[0][:3] != .[1][:3] or ((.[0][3] // 0) - (.[1][3] // 0) | fabs) > 1e-6)' by_sql by_summary >unequal
  [[ ! -s unequal ]] || fail "$1: $(head -n 5 unequal)"
  jq -r '.[][0]' by_sql >>compared
  local miscounted
  miscounted=$(fabscope sql latest 'SELECT * FROM summary_tables' --format json |
    jq -r '[.table.rows[] | "((SELECT count(*) FROM \"\(.[0])\") != \(.[3]))"] + ["0"] | join(" + ")')
  expect_equal "$(fabscope sql latest "SELECT $miscounted" --format json | jq -c .table.rows)" '[[0]]'
  expect_equal "$(fabscope sql latest 'SELECT count(*) FROM spans' --format json | jq '.table.rows[0][0]')" \
    "$(fabscope show latest --format json | jq -r .spanCount)"
}

test_SqlGivesTheSummarysCountsAndTotalsOnEveryTracedCorpusRun() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"
  serve
  local runs=0
  for folder in "$FABSCOPE_CORPUS"/{xrt,aie,npu}/*/ "$FABSCOPE_CORPUS"/builds/vck190-calo-*/; do
    # Some folders hold no run, or several.
    fabscope upload "$folder" --commit '' --format json >stored 2>/dev/null || continue
    [[ $(jq -r .run.spanCount stored) != 0 ]] || continue
    compare_run "$folder"
    runs=$((runs + 1))
  done
  for table in {opencl,native,hal}_api_calls kernels host_transfers compute_units user_ranges layers tile_stalls; do
    expect_text compared "$table"
  done
  echo "$(wc -l <compared) rows of $runs runs agree."
}

test_ASumOverSeveralLayersHasItsCaveat() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"
  serve
  fabscope upload "$FABSCOPE_CORPUS/xrt/edge-vadd-all-traces-2022.2" --commit '' >/dev/null 2>&1
  for sum in "SELECT sum(bytes), count(id) FROM spans WHERE track LIKE '%Write%'" \
    "SELECT (SELECT sum(bytes) FROM spans), (SELECT count(*) FROM enqueues)"; do
    fabscope sql latest "$sum" --format json | jq -r '.table.caveats[]' >caveats
    expect_text caveats "add up only one"
  done
  fabscope sql latest 'SELECT sum(bytes) FROM transfers' --format json >answer
  expect_equal "$(jq -c .table.caveats answer)" '[]'
  expect_text answer "The layer hal has 5 transfers, but opencl, which is the one that is counted, has 2."
}

test_TheTableOfSpansIsTheCsvExport() {
  serve
  for sample in fir-synthetic frames hang-synthetic; do
    fabscope upload "$samples/$sample" --commit '' >/dev/null 2>&1
    fabscope export latest --format csv 2>/dev/null | sort >exported
    fabscope sql latest 'SELECT * FROM spans' --format csv 2>/dev/null | sort >selected
    diff exported selected >difference || fail "$sample: $(head -n 4 difference)"
    [[ $sample == hang-synthetic ]] || compare_run $sample
  done
}

test_AQueryStopsWhenItsCallerGoes() {
  FABSCOPE_LIMITS=concurrent_queries=2,sql_seconds=1000,queue_seconds=1000 serve
  fabscope upload --metric a=1 >/dev/null
  if fabscope sql latest --timeout 1 'WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n' 2>/dev/null; then
    fail "an endless query ended"
  fi
  # The project's one place must be free again.
  expect_equal "$(fabscope sql latest --timeout 60 'SELECT value FROM metrics' --format csv | tail -n 1)" 1
}

"test_$1"
