#!/usr/bin/env bash
# Nothing false is stored, nothing is lost, and nothing is left behind.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# About a dozen pieces, which is more than are on their way at once.
make_long_run() {
  mkdir run
  fabscope-bench generate 300000 1 0 >run/trace.csv
}

# As a rerun does, but with the size and the time of the last write kept.
rewrite_in_place() {
  touch -r "$1" stamp
  sed 's/clSynthetic/clRewritten/; s/7/8/' "$1" | dd of="$1" conv=notrunc status=none
  touch -r stamp "$1"
}

# spool_after COMMAND...: the command runs between the scan of an upload and its spooling.
spool_after() {
  local code=0
  # An earlier upload's output must not pass for this one's.
  : >outcome
  fabscope upload run --server 127.0.0.1:1 --retries 3 --spool spool --name r >outcome 2>&1 &
  local uploader=$!
  await grep -q 'trying again' outcome
  "$@"
  wait $uploader || code=$?
  echo "$code" >code
}

test_FileRewrittenWhileItIsSentStoresNothing() {
  serve
  make_long_run
  lock_table file_pieces
  refuses 'run/trace.csv changed' fabscope upload run &
  local uploader=$!
  await_blocked 4
  rewrite_in_place run/trace.csv
  unlock_table
  wait $uploader
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 0

  fabscope upload run --name r
  expect_equal "$(fabscope show p/r --format json | jq -r '.files[0].sha256')  run/trace.csv" "$(sha256sum run/trace.csv)"
}

test_FileRewrittenAfterItWasSentStoresNothing() {
  serve
  cp -r "$samples/frames" run
  lock_table file_pieces
  refuses 'run/native_trace.csv changed' fabscope upload run &
  local uploader=$!
  await_blocked 4
  rewrite_in_place run/native_trace.csv
  unlock_table
  wait $uploader
  expect_equal "$(sql 'SELECT count(*) FROM runs')" 0
}

test_FileRewrittenBeforeItIsSpooledKeepsNothing() {
  cp -r "$samples/frames" run
  spool_after rewrite_in_place run/summary.csv
  expect_equal "$(cat code)" 2
  expect_text outcome 'run/summary.csv changed'
  expect_equal "$(ls spool)" lock
}

test_VanishedFileMattersOnlyIfItIsOfTheRun() {
  cp -r "$samples/frames" run
  echo object >run/kernel.o
  spool_after rm run/kernel.o
  expect_equal "$(cat code)" 0
  spool_after rm run/native_trace.csv
  expect_equal "$(cat code)" 2
  expect_text outcome 'run/native_trace.csv has been removed'
  serve
  fabscope flush --spool spool
  expect_equal "$(stored_files p/r)" 'native_trace.csv summary.csv user_events.csv xrt.ini xrt.run_summary'
}

test_DamagedLogOfAnotherToolLosesNoSpooledRun() {
  cp -r "$samples/frames" run
  mkdir run/old
  { printf 'AI Engine Simulator\nSW Build 1\n' && seq 200000; } | gzip >run/old/aiesim.log.gz
  truncate -s 200000 run/old/aiesim.log.gz
  fabscope upload run --server 127.0.0.1:1 --retries 0 --spool spool --name r
  serve
  fabscope flush --spool spool
  expect_equal "$(stored_files p/r)" 'native_trace.csv summary.csv user_events.csv xrt.ini xrt.run_summary'
}

test_UploadGoesOnWhereItStopped() {
  serve
  make_long_run
  local pieces=$((($(stat -c %s run/trace.csv) - 1) / (2 << 20) + 1))
  sql "ALTER TABLE file_pieces ADD CONSTRAINT cut_off CHECK (piece_index < $pieces - 2)"
  refuses cut_off fabscope upload run --name r --label a=1 --label b=2 --label c=3
  sql 'ALTER TABLE file_pieces DROP CONSTRAINT cut_off'
  kill "$server"
  wait "$server"
  serve
  fabscope upload run --name r --label a=1 --label b=2 --label c=3
  curl -s --noproxy '*' "http://$http/metrics" >metrics
  expect_equal "$(awk '/^fabscope_calls_total.*WritePiece/ { print $2 }' metrics)" 2
  expect_equal "$(fabscope show p/r --format json | jq -r '.files[0].sha256')  run/trace.csv" "$(sha256sum run/trace.csv)"
}

everything_about() {
  for command in show metrics summary timeline; do fabscope "$command" "$1" --format json | jq --sort-keys .; done
  sql 'SELECT * FROM reporting.metrics ORDER BY metric, subject, source'
}

test_DeletedRunIsRestoredWhole() {
  serve
  fabscope upload "$samples/fir-synthetic" --name r --label board=u50 --metric fps=0.1 --commit abc
  fabscope pin p/r
  everything_about p/r >before
  fabscope delete p/r
  refuses 'fabscope restore p/r' fabscope show p/r
  expect_equal "$(run_names)$(sql 'SELECT * FROM reporting.series')" ""
  fabscope restore p/r
  everything_about p/r | diff before -
  refuses 'no deleted run' fabscope restore p/r
}

test_NameOfADeletedRunIsFreeAtOnce() {
  serve
  for sample in frames frames fir-synthetic; do
    fabscope upload "$samples/$sample" --name r | tee outcome
    expect_text outcome Stored:
    fabscope delete p/r
  done
  expect_equal "$(fabscope runs --deleted --limit 2 --format json | jq -c '[.deletedRuns[].id]')" '["3","2"]'
  fabscope restore p/r
  refuses --name fabscope restore p/r
  refuses latest fabscope restore p/r --name latest
  fabscope restore p/r --id 1 --name older
  expect_equal "$(run_names)" 'r older'
  expect_equal "$(stored_files p/older)" "$(find "$samples/frames" -type f -printf '%P\n' | sort | xargs)"
}

test_DeletedRunIsPurgedOnRequestOrAfterAWeek() {
  serve
  for name in at-once later young old; do fabscope upload "$samples/frames" --name $name; done
  fabscope delete p/at-once --purge
  for name in later young old; do fabscope delete p/$name; done
  fabscope purge p/later
  local kept='SELECT count(DISTINCT upload_id), (SELECT count(DISTINCT import_id) FROM chunks) FROM file_pieces'
  expect_equal "$(sql "$kept")" '2|2'
  sql "UPDATE deleted_runs SET delete_time = now() - CASE name WHEN 'old' THEN 169 ELSE 167 END * interval '1 hour'"
  kill "$server"
  wait "$server"
  serve
  await sql_is "$kept" '1|1'
  refuses 'no deleted run' fabscope restore p/old
  fabscope restore p/young
}

test_WhatAKilledFlushLeftIsRemoved() {
  fabscope upload "$samples/frames" --server 127.0.0.1:1 --retries 0 --spool spool
  rm spool/000001-*/upload.json
  mkdir spool/partial spool/2024-notes
  fabscope flush --server 127.0.0.1:1 --spool spool
  expect_equal "$(find spool -mindepth 1 -printf '%P\n' | sort | xargs)" '2024-notes lock'
}

test_KilledArchiveUploadLeavesNoTemporaryFile() {
  tar czf run.tgz -C "$samples" frames
  mkdir temporary
  TMPDIR=temporary fabscope upload run.tgz --server 127.0.0.1:1 2>outcome &
  local uploader=$!
  await grep -q 'trying again' outcome
  kill -9 $uploader
  wait $uploader || true
  expect_equal "$(ls -A temporary)" ""
}

is_trimmed() { (($(cat data/postgres.log* | wc -c) < 9 << 20)); }

test_LogOfPostgresIsBounded() {
  serve
  sql "DO \$\$ BEGIN FOR i IN 1..100 LOOP RAISE LOG '%', repeat('x', 100000); END LOOP; END \$\$"
  await is_trimmed
  sql "DO \$\$ BEGIN RAISE LOG 'still written'; END \$\$"
  cat data/postgres.log* | grep -a 'LOG:  still written'
  expect_equal "$(stat -c %a data/postgres.log.1)" 600
}

"test_$1"
