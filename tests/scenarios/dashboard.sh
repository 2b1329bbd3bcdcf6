#!/usr/bin/env bash
# The status, tables of runs, corrections and the port for dashboards, on synthetic runs.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

status() { fabscope status --format json | jq -rc "$1"; }
verdicts() { status '[.tests[] | "\(.cohort.text) \(.outcome[14:])"] | join(", ")'; }
table() { fabscope table --format json "$@" | jq -r '[.runs[].name | split("/")[-1]] | join(" ")'; }
put() { fabscope upload "$@" >/dev/null 2>&1; }
points() { fabscope history --format json "$@" | jq -c '[(.series | length), (.points | length)]'; }
badge() { curl -sS --noproxy '*' -o badge -w '%{http_code} %{content_type}' "$@" "http://$http/projects/p/badge.svg"; }

test_StatusFollowsEveryChangeToRunsAndPolicy() {
  serve
  for commit in 1 2 3; do put --test fft --name "r$commit" --commit "c$commit" --branch main --metric a_ms=10; done
  put "$samples/fir-build-synthetic" --test build --branch main
  expect_equal "$(verdicts | sed 's/ on [^ ]*//')" 'build FAILED, fft PASSED'
  expect_equal "$(status '.tests[0] | [.timingMet, .wnsNs < 0, .figures[0].metric]')" '[false,true,"area.lut"]'
  fft() { fabscope status --test fft --format json | jq -rc '.tests[0] | [.outcome[14:], .figures[0].trend, .overdue]'; }
  put --test fft --commit t1 --branch topic --metric a_ms=90
  expect_equal "$(fft)" '["PASSED",[10,10,10],false]'
  put --test fft --name r4 --commit c4 --branch main --metric a_ms=30
  expect_equal "$(fft)" '["FAILED",[10,10,10,30],false]'
  fabscope exclude p/r4 >/dev/null
  expect_equal "$(fft)" '["PASSED",[10,10,10],false]'
  fabscope policy --budget 'a_ms < 5' --test fft --expect ghost >/dev/null
  expect_equal "$(fft)" '["FAILED",[10,10,10],false]'
  expect_equal "$(status '.tests[] | select(.cohort.test == "ghost") | .outcome')" CHECK_OUTCOME_FAILED
  fabscope policy --status-figure 'area.dsp' >/dev/null
  expect_equal "$(status '[.tests[].figures[].metric]')" '["area.dsp","a_ms"]'
}

test_StatusAgreesWithTheCheckOfItsCommit() {
  serve
  local commit=0 value
  for value in 100 102 98 101 99 100 111; do put --test fft --commit "c$((++commit))" --branch main --metric "a_ms=$value"; done
  for test in {1..19}; do put --test "t$test" --commit c1 --branch main --metric a_ms=1; done
  outcomes() {
    { fabscope status --test fft --format json; fabscope check --commit c7 --format json || true; } |
      jq -sc 'map(.tests[] | select(.cohort.test == "fft") | .outcome[14:])'
  }
  expect_equal "$(outcomes)" '["FAILED","FAILED"]'
  for test in {1..19}; do put --test "t$test" --commit c7 --branch main --metric a_ms=1; done
  expect_equal "$(outcomes)" '["PASSED","PASSED"]'
}

test_ATableComparesNoFiguresOfDifferentStages() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"
  serve
  put "$FABSCOPE_CORPUS"/builds/artix7-ntt-3-* --name synthesised
  put "$FABSCOPE_CORPUS"/builds/artix7-ntt-4-* --name routed
  fabscope table --metric area.lut --relative-to p/synthesised --format json >shown
  expect_equal "$(jq -c '[.runs[].changePcts[]]' shown)" '[null,0]'
  expect_text shown 'earlier stage'
  expect_equal "$(table --higher area.lut --pareto)" routed
}

test_TheBadgeNeedsTheTokenThatTheRestNeeds() {
  serve
  put --metric a_ms=1
  put --metric a_ms=9
  expect_equal "$(badge)" '200 image/svg+xml'
  expect_text badge '>failing<'
  FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token 2>/dev/null)
  export FABSCOPE_TOKEN
  bearer() { echo "Authorization: Bearer $(fabscope token create --role read --project "$1" --format json | jq -r .secret)"; }
  expect_equal "$(badge)" '401 application/json'
  expect_equal "$(badge -H "$(bearer other)")" '403 application/json'
  expect_equal "$(badge -H "$(bearer p)")" '200 image/svg+xml'
}

test_ATableSortsBoundsAndKeepsTheFront() {
  serve
  put --name small --label unroll=2 --metric lut=10 --metric fps=10
  put --name fast --label unroll=16 --metric lut=40 --metric fps=50
  put --name poor --label 'unroll==cmd' --metric lut=40 --metric fps=20
  put --name broken --failed --metric lut=1 --metric fps=99
  put --name partial --metric lut=2
  expect_equal "$(table --metric lut --metric fps --pareto)" 'fast small'
  expect_equal "$(table --metric fps --sort fps --reverse)" 'broken fast poor small partial'
  expect_equal "$(table --sort labels.unroll --filter 'status = ok')" 'small fast poor partial'
  expect_equal "$(table --metric lut --where 'fps >= 20' --where 'lut > 5')" 'poor fast'
  fabscope table --metric fps --label unroll --relative-to p/small --format csv >shown
  expect_text shown 'p/fast,default,,ok,16,50,400'
  expect_text shown "'=cmd"
  put --name whole --metric lut=100 --metric 'lut[k]=10'
  expect_equal "$(table --metric 'lut[k]' --where 'lut > 50')" whole
  refuses 'no run has fsp' fabscope table --metric fsp
}

test_AnEditedRunMovesAndIsNotStoredAgain() {
  serve
  put "$samples/fir-synthetic" --test fri --branch mian --label a=1
  fabscope edit p/latest --test fir --branch main --label b=2 --remove-label a >/dev/null
  fabscope reimport p/latest >/dev/null
  expect_equal "$(fabscope series --format json | jq -c '[.series[].cohort.test] | unique')" '["fir"]'
  put "$samples/fir-synthetic" --test fri --branch mian --label a=1
  put "$samples/fir-synthetic" --test fir --branch main --label b=2
  expect_equal "$(fabscope runs --format json | jq -c '[.runs[] | [.test, .branch, .labels]]')" '[["fir","main",{"b":"2"}]]'
  put "$samples/fir-synthetic" --test fir --branch main --label b=3
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 2

  put "$samples/frames" --test frames --commit c1
  put "$samples/frames" --test typo --commit c2
  expect_equal "$(fabscope edit p/latest --test frames --format json | jq '.copyOf != ""')" true
}

test_AHistoryIsCarriedAcrossRenamesAndOutlastsAReimport() {
  serve
  put "$samples/fir-synthetic" --name old --test fir --platform shell1
  put "$samples/fir-synthetic" --name gone --test fir --platform shell1
  fabscope delete p/gone >/dev/null
  put --name new --test filter --platform shell2 --metric 'cu.total_ms[taps_1]=16'
  fabscope policy --budget 'cu.total_ms[fir_1] < 40' --test fir >/dev/null
  fabscope rename test fir filter >/dev/null
  fabscope rename platform shell1 shell2 >/dev/null
  fabscope rename kernel fir taps >/dev/null
  fabscope reimport p/old >/dev/null
  fabscope restore p/gone >/dev/null
  expect_equal "$(points --metric cu.total_ms --source reported)" '[1,2]'
  expect_equal "$(fabscope series --format json | jq -c '[.series[] | select(.metric == "cu.total_ms") |
    [.cohort.test, .cohort.platform, .subject]] | unique')" '[["filter","shell2","taps_1"]]'
  expect_equal "$(sql "SELECT count(*) FROM series WHERE subject ~ '^fir'")" 0
  expect_equal "$(fabscope policy --format json | jq -c '.budgets[0] | [.test, .subject]')" '["filter","taps_1"]'

  put --test both --metric 'kernel.total_ms[a]=1' --metric 'kernel.total_ms[b]=2'
  refuses 'not one kernel' fabscope rename kernel a b
  refuses "no run has the test 'fir'" fabscope rename test fir other
}

test_AProjectIsRenamedWithItsTokensAndDeletedOnlyOnPurpose() {
  serve
  put "$samples/fir-synthetic" --name r
  put --project kept --name r --metric a_ms=1
  FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token 2>/dev/null)
  export FABSCOPE_TOKEN
  local own
  own=$(fabscope token create --role admin --project p --format json | jq -r .secret)
  status .text >/dev/null
  FABSCOPE_TOKEN=$own refuses 'for all projects' fabscope project rename p q
  refuses 'already' fabscope project rename p kept
  fabscope project rename p q >/dev/null
  export FABSCOPE_PROJECT=q
  expect_equal "$(FABSCOPE_TOKEN=$own status '.tests[0].run')" projects/q/runs/r
  fabscope reimport q/r >/dev/null
  put "$samples/fir-synthetic" --name r
  expect_equal "$(run_names)" r

  refuses 'give --purge' fabscope project delete q
  fabscope project delete q --purge >/dev/null
  FABSCOPE_TOKEN=$own refuses 'revoked' fabscope runs
  fabscope delete kept/r --purge >/dev/null
  expect_equal "$(sql 'SELECT (SELECT count(*) FROM file_pieces) + (SELECT count(*) FROM imports WHERE expire_time IS NULL)')" 0
  put "$samples/fir-synthetic" --name r
  expect_equal "$(run_names)" r
}

test_TheReadersPortAdmitsOnlyTheReader() {
  local port
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  FABSCOPE_SQL_READER=127.0.0.1:$port serve
  put --metric a_ms=7
  over_tcp() { PGPASSWORD=$2 psql -XAtw -h 127.0.0.1 -p "$port" -U "$1" postgres -c "$3" 2>&1 || true; }
  as_reader() { over_tcp fabscope_reader "$(cat data/reader-password)" "$1"; }
  expect_equal "$(stat -c %a data/reader-password)" 600
  expect_equal "$(as_reader 'SELECT value FROM reporting.metrics')" 7
  for statement in 'TABLE tokens' 'TABLE webhooks' 'CREATE TEMP TABLE t ()' 'SELECT lo_create(0)'; do
    expect_text <(as_reader "$statement") 'permission denied'
  done
  expect_text <(over_tcp fabscope_reader wrong 'SELECT 1') 'password authentication failed'
  expect_text <(over_tcp fabscope '' 'SELECT 1') 'no pg_hba.conf entry'
  sql_is 'SELECT count(*) FROM runs' 1

  kill "$server" && wait "$server"
  serve
  expect_text <(as_reader 'SELECT 1') 'Connection refused'
}

"test_$1"
