#!/usr/bin/env bash
# Webhooks, on synthetic histories. Every notice goes to a receiver that the test starts.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

start_receiver() {
  touch received
  python3 "$scenarios/receiver.py" >port &
  helpers+=($!)
  await test -s port
  url=http://127.0.0.1:$(cat port)/MADEUP
}

# add_webhook [OPTION...]: to a project that exists by a run of another test.
add_webhook() {
  fabscope upload --test other --commit '' --metric a_ms=1 >/dev/null
  fabscope webhook add --url "$url" --format json "$@" | jq -r .secret >secret
}

prepare() {
  export FABSCOPE_ALLOW_WEBHOOK_HOSTS=127.0.0.1
  serve
  start_receiver
  add_webhook "$@"
}

# measure COMMIT LEVEL [OPTION...]: with noise of 1 % at most.
measure() {
  fabscope upload --test fft --name "r$1" --commit "c$1" --branch main \
    --metric "frame_ms=$(($2 * 1000 + $1 * 7 % 10 * $2))e-3" "${@:3}" >/dev/null
}

has_looked() {
  sql_is "SELECT count(*) FROM webhooks h JOIN tests t USING (project_id)
    LEFT JOIN watches w ON (w.webhook_id, w.test) = (h.id, t.test) WHERE w.version IS DISTINCT FROM t.version" 0
}
settle() {
  await has_looked
  await sql_is "SELECT count(*) FROM deliveries WHERE state = 'pending'" 0
}
has_received() { (($(wc -l <received) >= $1)); }
events() { jq -rs 'map(.body | fromjson | "\(.event[13:]) \(.commit)") | join(", ")' received; }

test_OneStepSendsOneNoticeWithTwoServersAndARestart() {
  prepare
  local database="host=$PWD/data/postgres user=fabscope dbname=postgres" second commit
  start_second() {
    exec {line}< <(exec fabscope-server --database "$database" --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>>second.log)
    helpers+=($!)
    read -r -u "$line" _ second _
  }
  start_second
  for commit in {1..24}; do
    if ((commit % 2)); then server_option=$grpc; else server_option=${second#grpc=}; fi
    measure "$commit" $((commit < 13 ? 40 : 48)) --server "$server_option"
    ((commit < 12 || commit > 18)) || settle
    if ((commit == 14)); then
      kill "$server" && wait "$server"
      serve
    elif ((commit == 16)); then
      kill -KILL "${helpers[-1]}"
      start_second
    fi
  done
  settle
  expect_equal "$(events)" 'FAILED_CHECK c13'
  fabscope changes >shown
  expect_text shown 'c12..c13'

  measure 25 60
  settle
  expect_equal "$(events)" 'FAILED_CHECK c13, FAILED_CHECK c25'
}

test_AChangeIsToldOnceAndNotAgainUnderANewName() {
  prepare
  for commit in {1..24}; do
    measure "$commit" $((commit < 13 ? 48 : 40))
    ((commit < 14 || commit > 19)) || settle
  done
  fabscope upload --test fft --commit topic1 --branch topic --metric frame_ms=400 >/dev/null
  settle
  expect_equal "$(events)" 'CHANGE c13'
  fabscope rename test fft fft2 >/dev/null
  settle
  expect_equal "$(events)" 'CHANGE c13'
}

test_ABrokenBudgetAHungRunAndAnOverdueTestAreToldOnce() {
  prepare
  fabscope policy --budget 'frame_ms < 40.5' --test fft >/dev/null 2>&1
  for commit in 1 2 3 4; do measure "$commit" $((commit < 3 ? 40 : 41)); done
  settle
  fabscope rename test fft fourier >/dev/null
  fabscope upload --test fourier --commit c5 --branch main --metric frame_ms=41 >/dev/null
  settle
  fabscope rename test fourier fft >/dev/null
  settle
  fabscope upload "$samples/hang-synthetic" --test aie --commit h1 --branch main >/dev/null 2>&1
  settle
  expect_equal "$(events)" 'FAILED_CHECK c3, HUNG_RUN h1'
  sql "UPDATE webhooks SET create_time = now() - interval '1 year';
    UPDATE runs SET create_time = now() - interval '2 days' WHERE test = 'fft'"
  fabscope policy --overdue-hours 24 >/dev/null
  settle
  fabscope pin p/r1 >/dev/null
  settle
  [[ $(events) =~ ^'FAILED_CHECK c3, HUNG_RUN h1, OVERDUE c'.$ ]] || fail "$(events)"
}

test_AGreatRegressionRightAfterASmallOneIsToldToo() {
  prepare
  for commit in {1..20}; do measure "$commit" $((commit < 13 ? 40 : commit == 13 ? 43 : 400)); done
  settle
  expect_equal "$(events)" 'FAILED_CHECK c13, FAILED_CHECK c14'
}

test_ACrashWithoutAPlatformEndsWithTheNextGoodRun() {
  prepare
  for commit in {1..6}; do
    if ((commit % 3 == 2)); then measure "$commit" 40 --failed; else measure "$commit" 40 --platform u50; fi
    ((commit < 3)) || settle
  done
  expect_equal "$(events)" 'FAILED_CHECK c2, FAILED_CHECK c5'
  expect_equal "$(fabscope status --test fft --format json | jq -c '[.tests[].outcome]')" '["CHECK_OUTCOME_PASSED"]'
}

test_OnlyCommittedWorkOnTheBaseBranchIsTold() {
  prepare
  for commit in 1 2 3; do measure "$commit" 40; done
  fabscope upload --test new --commit w1 --branch wip --failed >/dev/null
  fabscope upload --test fft --commit c3-dirty --branch main --metric frame_ms=400 >/dev/null
  fabscope upload --test fft --name r4 --commit c4 --branch mian --metric frame_ms=400 >/dev/null
  settle
  expect_equal "$(events) $(fabscope status --format json | jq -r .outcome)" ' CHECK_OUTCOME_PASSED'
  fabscope edit p/r4 --branch main >/dev/null
  settle
  expect_equal "$(events)" 'FAILED_CHECK c4'
}

test_AnExpectedTestThatStopsIsToldOnce() {
  prepare
  fabscope policy --expect fir >/dev/null
  fabscope upload --test fir --commit c1 --branch main --metric a_ms=1 >/dev/null
  outcome() { fabscope status --test fir --format json | jq -r '.tests[0].outcome[14:]'; }
  measure 1 40
  measure 2 40
  expect_equal "$(outcome)" SKIPPED
  measure 3 40
  expect_equal "$(outcome)" FAILED
  for _ in 1 2; do
    settle
    sql "UPDATE watches SET due_time = now() WHERE due_time IS NOT NULL"
    await sql_is 'SELECT count(*) FROM watches WHERE due_time <= now()' 0
  done
  settle
  expect_equal "$(events)" 'FAILED_CHECK c2'
}

test_ANoticeIsSignedAndRetriedAndFollowsNoRedirect() {
  prepare
  echo 307 >answer
  measure 1 40
  measure 2 400
  await has_received 1
  rm answer
  settle
  expect_equal "$(jq -sc '[map(.status), (map(.path) | unique), (map(.headers["webhook-id"]) | unique | length)]' received)" \
    '[[307,200],["/MADEUP"],1]'
  local key signature
  key=$(sed 's/^whsec_//' secret | base64 -d | od -An -vtx1 | tr -d ' \n')
  signature=$(jq -sj '.[1] | "\(.headers["webhook-id"]).\(.headers["webhook-timestamp"]).\(.body)"' received |
    openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | base64)
  expect_equal "$(jq -rs '.[1].headers["webhook-signature"]' received)" "v1,$signature"
  expect_equal "$(fabscope webhook log --format json | jq -c '.deliveries | map([.state, .tries])')" \
    '[["DELIVERY_STATE_DELIVERED",2]]'
  { fabscope webhook list --format json; fabscope webhook log --format json; cat server.log; } >shown
  if grep -qF -e MADEUP -e "$(cat secret)" shown; then fail "a secret is shown"; fi
}

test_NamesStayTextInAChat() {
  prepare --form slack
  local name='<!channel> @all ```*x* &'
  for value in 1 9; do fabscope upload --test "$name" --commit "c$value" --metric "a_ms=$value" >/dev/null; done
  settle
  jq -r '.body | fromjson | .text' received >message
  expect_equal "$(wc -l <message) $(grep -c '`' message)" '4 2'
  expect_text message '&lt;!channel&gt;'
  if grep -qE '<|@all' message; then fail "markup in: $(cat message)"; fi
}

test_OnlyAnAdminAddsAWebhookAndOnlyToAnAllowedHost() {
  serve
  start_receiver
  fabscope upload --metric a_ms=1 >/dev/null
  refuses '--allow-webhook-host 127.0.0.1' fabscope webhook add --url "$url"
  kill "$server" && wait "$server"
  FABSCOPE_ALLOW_WEBHOOK_HOSTS=127.0.0.1 serve
  add_webhook
  fabscope webhook test 1 >/dev/null
  kill "$server" && wait "$server"
  serve
  if fabscope webhook test 1 >outcome; then fail "it was sent without the flag"; fi
  expect_equal "$(wc -l <received)" 1

  FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token 2>/dev/null)
  export FABSCOPE_TOKEN
  FABSCOPE_TOKEN=$(fabscope token create --role upload --project p --format json | jq -r .secret)
  refuses 'needs the role admin' fabscope webhook add --url "$url"
  refuses 'needs the role admin' fabscope webhook list
}

"test_$1"
