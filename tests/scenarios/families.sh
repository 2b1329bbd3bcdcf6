#!/usr/bin/env bash
# A family that only the tests define, in fan_family.cc, and what happens when its revision rises.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"
server_program=fabscope-server-with-fans

# upload_fans NAME FAN,RPM [OPTION...]
upload_fans() {
  mkdir -p run
  printf 'Fan report\nOf %s\n%s\n' "$1" "$2" >run/report.txt
  fabscope upload run --name "$1" --commit "${commit:-c-$1}" "${@:3}" >/dev/null
}
upload_series() { for n in $(seq "$1" "$2"); do upload_fans "r$n" "$3,$(($4 + n % 3))" "${@:5}"; done; }
ask() { fabscope "${@:2}" --format json | jq -cr "$1"; }
speed_of() { ask '.metrics[] | select(.name == "fan.spin_ms").value' metrics "$1"; }
counts() { ask '[.currentCount, .waitingCount, .failedCount, .prunedCount] | join(" ")' refresh-status; }
counts_are() { [[ $(counts) == "$1" ]]; }
expect_failed_check() {
  local code=0
  fabscope check "$@" >verdict || code=$?
  expect_equal $code 1
}
upgrade() {
  kill "$server"
  wait "$server"
  export FAN_REVISION=2
  serve
}

test_NewFamilyReachesSummaryDiffHistoryAndGate() {
  serve
  upload_series 1 8 left 1000
  upload_fans slower left,880
  upload_series 10 15 left 700

  expect_equal "$(ask '[.tables[] | [.id, .title, .rows]]' summary r1)" '[["fans","Cooling",[["left",1001]]]]'
  expect_equal "$(ask '.metrics[] | [.name, .subject, .unit, .better]' metrics r1)" \
    '["fan.spin_ms","left","1/min","BETTER_HIGHER"]'
  local verdict='.tables[] | select(.id == "metrics").rows[] | [.[0], .[5]] | join(" ")'
  expect_equal "$(ask "$verdict" diff r8 slower)" 'fan.spin_ms within noise'
  expect_equal "$(ask "$verdict" diff r8 r10)" 'fan.spin_ms changed'
  expect_equal "$(ask '[.changes[] | [.shifts[0].metric, .effect]]' changes)" '[["fan.spin_ms","EFFECT_REGRESSION"]]'
  fabscope check r8
  expect_failed_check slower
  expect_text verdict 'fan.spin_ms[left]'

  fabscope upload "$samples/frames" --name xrt --test other
  expect_equal "$(ask 'any(.tables[]; .id == "fans")' summary xrt)" false
}

test_RaisedRevisionCorrectsItsOwnRunsAndKeepsWhatPeopleAdded() {
  serve
  upload_fans kept left,100 --label board=u50 --metric fps=30
  upload_fans deleted left,200
  upload_fans refused refuse,300
  fabscope upload "$samples/frames" --name other
  fabscope pin kept --note reference
  fabscope delete deleted
  local other_import marks='[.labels, .pinned, .note, .order, .commit, .createTime]'
  other_import=$(ask .importId show other)
  ask "$marks" show kept >before

  FABSCOPE_NO_REFRESH=1 upgrade
  expect_equal "$(counts) $(ask .outdated show kept) $(speed_of kept)" '1 2 0 0 true 100'
  upgrade
  await counts_are '2 0 1 0'
  expect_equal "$(speed_of kept) $(speed_of refused) $(ask .importId show other)" "200 300 $other_import"
  expect_equal "$(ask '.metrics[] | select(.name == "fps").value' metrics kept)" 30
  ask "$marks" show kept | diff before -
  fabscope refresh-status >status
  expect_text status 'no such fan'
  await has_gauge 'fabscope_refresh_failed_runs 1'

  fabscope restore deleted
  await counts_are '3 0 1 0'
  expect_equal "$(speed_of deleted)" 400
  expect_equal "$(grep -c event=refresh_failed server.log)" 1
}
has_gauge() { curl -s --noproxy '*' "http://$http/metrics" | grep -x "$1"; }

test_StepBetweenRevisionsIsNoChangeButOneWithinThemIs() {
  serve
  upload_series 1 8 left 1000 --metric own_ms=10
  sql "UPDATE runs SET create_time = now() - interval '9 days'"
  fabscope prune --keep-days 5
  upload_series 9 16 left 1000 --metric own_ms=20
  upgrade
  await counts_are '8 0 0 8'
  expect_equal "$(speed_of r6) $(speed_of r9)" '1000 2000'
  expect_equal "$(ask '[.changes[].shifts[].metric]' changes)" '["own_ms"]'
  fabscope history --metric fan.spin_ms >shown
  expect_text shown 'may be a correction'
  fabscope diff r6 r9 >shown
  expect_text shown 'may be a correction'

  # A slower fan, though it reads higher than the pruned runs.
  upload_series 17 22 left 800 --metric own_ms=20
  expect_equal "$(ask '[.changes[] | select(.shifts[0].metric == "fan.spin_ms").order]' changes)" '["17"]'
  expect_failed_check r17
  expect_text verdict 'Another revision of the importers read 8 runs'
  # Nor does a run that was read the old way fail against one that was read anew.
  refuses 'No verdict' fabscope check r6 --baseline r9
}

test_CheckWaitsForItsBaselineAndAKilledRefreshGoesOn() {
  serve
  upload_series 1 6 left 1000
  upload_fans last held,1 --test other
  touch hold
  upgrade
  await sql_is 'SELECT count(*) FROM refreshes WHERE tries > 0' 1
  upload_fans slower left,800
  curl -si --noproxy '*' --json '{"run": "projects/p/runs/slower"}' "http://$http/fabscope.v1.CheckService/CheckRuns" >answer
  expect_text answer ERROR_REASON_BUSY

  kill -9 "$server"
  wait "$server" || true
  rm hold
  serve
  expect_failed_check slower
  await counts_are '8 0 0 0'
  expect_equal "$(speed_of last)" 2
}

test_SeveralServersRefreshEachRunOnceNewestFirst() {
  serve
  upload_series 1 30 held 1000
  touch hold
  for log in one two; do
    FAN_REVISION=2 "$server_program" --database "host=$work/data/postgres user=fabscope dbname=postgres" \
      --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>$log.log &
    helpers+=($!)
  done
  await sql_is "SELECT string_agg(run_id::text, ' ' ORDER BY run_id) FROM refreshes WHERE tries > 0" '29 30'
  rm hold
  await sql_is 'SELECT count(*) FROM refreshes' 0
  # The first server has the older revision, and must leave them alone.
  expect_equal "$(sql "SELECT count(*) FROM runs WHERE revisions LIKE '%fans=2%'")" 30
  expect_equal "$(sql 'SELECT max(id) FROM imports')" 60
}

test_RefreshThatWouldLoseAFileFailsAndIsTriedAtTheNextStart() {
  serve
  mkdir run
  cp "$samples"/frames/native_trace.csv run
  upload_fans both left,100
  local count
  count=$(ask '.metrics | length' metrics both)
  touch garbled
  upgrade
  await counts_are '0 0 1 0'
  expect_equal "$(ask '.metrics | length' metrics both) $(speed_of both)" "$count 100"
  rm garbled
  upgrade
  await counts_are '1 0 0 0'
  expect_equal "$(speed_of both)" 200
}

test_CheckDoesNotWaitForALaterServerThatIsGone() {
  serve
  upload_series 1 6 left 1000
  sql "UPDATE runs SET revisions = replace(revisions, 'fans=1', 'fans=0'); INSERT INTO refreshes SELECT id, 1000 FROM runs"
  timeout 20 fabscope check r6
}

test_MixedRevisionsHideNoBrokenBudgetAndNoBlindCheck() {
  serve
  upload_series 1 8 left 1000 --metric own_ms=10
  sql "UPDATE runs SET create_time = now() - interval '9 days'"
  fabscope prune --keep-days 5
  commit=same upload_fans one refuse,100 --test repeated
  commit=same upload_fans two left,5000 --test repeated
  upgrade
  await counts_are '1 0 1 8'
  expect_failed_check --commit same --budget 'fan.spin_ms>1000'

  upload_fans slow left,100 --metric own_ms=10
  refuses 'No verdict' fabscope check slow
  expect_failed_check slow --require-baseline
}

test_RunThatKillsTheServerIsGivenUp() {
  serve
  upload_fans sound left,1
  upload_fans deadly die,1
  for _ in 1 2 3; do
    FAN_REVISION=2 "$server_program" --database "host=$work/data/postgres user=fabscope dbname=postgres" \
      --grpc 127.0.0.1:0 --http 127.0.0.1:0 && fail "the server lived"
    sql "UPDATE refreshes SET claim_end_time = now()"
  done
  upgrade
  await counts_are '1 0 1 0'
  expect_equal "$(speed_of deadly) $(speed_of sound)" '1 2'
}

"test_$1"
