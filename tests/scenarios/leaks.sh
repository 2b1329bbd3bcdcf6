#!/usr/bin/env bash
# Only profiling files leave the machine or enter the spool.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# A real run under odd names, among made-up secrets. Some of these quote profiling files.
make_build_folder() {
  cp -r "$samples/frames" build
  mv build/native_trace.csv build/renamed.dat
  mkdir build/src build/.ssh
  printf -- '-----BEGIN OPENSSH PRIVATE KEY-----\nMADEUP\n' | tee build/.ssh/id_ed25519 >build/deploy_key
  echo 'PASSWORD=MADEUP' >build/.env
  echo 'x' >build/MADEUP-name.txt
  printf '// AI Engine Simulator, SW Build 1\nint key = MADEUP;\n' >build/src/host.cpp
  printf '# Profile Summary\n\nSee; MADEUP\n' >build/notes.txt
  printf '[Debug]\ntrace=1\n[database]\npassword=MADEUP\n' >build/app.ini
  printf '{"schema_version": 1, "token": "MADEUP", "files": [{"name": "deploy_key"}]}' >build/config.json
  printf 'module {\n  aie.device(npu1) { // MADEUP\n' >build/src/design.mlir
  printf 'xclbin2\0MADEUP' >build/design.xclbin
  printf 'export TOKEN=MADEUP\n   AI Engine Simulator\nSW Build 1\n' >build/ci.log
  printf '#!/bin/sh\ngrep -f- log <<END\nx86simulator: Detected deadlock\nMADEUP\n' >build/run_ci
  printf '[runtime]\nprofile = true\npassword = MADEUP\n' >build/settings.cfg
  echo '{"password": "MADEUP", "displayTimeUnit": "ms"}' >build/prefs.json
  echo '[{"user": "a", "ph": "1", "password": "MADEUP"}]' >build/users.json
  echo MADEUP | gzip >build/src/backup.gz
  { head -c 2000 /bin/true; echo MADEUP; tail -c +2001 /bin/true; } >build/host
}
run_files='renamed.dat summary.csv user_events.csv xrt.ini xrt.run_summary'

test_RelaySeesNoSecret() {
  serve
  start_relay
  make_build_folder
  tar czf build.tgz build
  fabscope upload build --server "$relay" --dry-run >plan
  fabscope upload build --server "$relay" --name folder
  fabscope upload build.tgz --server "$relay" --name archive
  expect_text plan deploy_key
  expect_text relayed 'Profile Summary'
  ! grep -a MADEUP relayed >/dev/null || fail "the relay saw a secret"
  expect_equal "$(stored_files p/folder)" "$run_files"
  expect_equal "$(stored_files p/archive)" "$run_files"

  fabscope upload build --server "$relay" --name included --include notes.txt
  expect_equal "$(stored_files p/included)" "notes.txt $run_files"
}

test_SpoolHoldsNoSecretAndIsItsOwnersAlone() {
  make_build_folder
  fabscope upload build --server 127.0.0.1:1 --retries 0 --spool spool --name r
  expect_equal "$(find spool/*/files -type f -printf '%P\n' | sort | xargs)" "$run_files"
  ! grep -r MADEUP spool || fail "the spool holds a secret"
  expect_equal "$(find spool -perm /077)" ""
  serve
  fabscope flush --spool spool
  expect_equal "$(stored_files p/r)" "$run_files"
}

# expect_kept_back FOLDER OPTION...: nothing made up may reach the relay or the spool.
expect_kept_back() {
  fabscope upload "$@" --server "$relay" --name "direct-$1"
  fabscope upload "$@" --server 127.0.0.1:1 --retries 0 --spool spool --name "spooled-$1"
  ! grep -ar MADEUP relayed spool >/dev/null || fail "a secret has left $1"
  ! find spool | grep MADEUP || fail "the spool holds a secret's file"
  fabscope flush --spool spool
  expect_equal "$(stored_files "p/spooled-$1")" "$(stored_files "p/direct-$1")"
}

test_OnlyTheProgramThatFitsAProfileIsOffered() {
  serve
  start_relay
  mkdir -p tree/run tree/bin tree/.venv
  cp "$samples/firmware/gmon.out" tree/run
  cp "$samples"/firmware/*.elf tree/bin/app
  cp /bin/bash tree/run/MADEUP-tool
  cp tree/bin/app tree/.venv/MADEUP
  expect_kept_back tree
  expect_equal "$(stored_files p/direct-tree)" 'bin/app run/gmon.out'
}

test_OptionsNameOneFileAndNoHiddenDesignIsOffered() {
  serve
  start_relay
  mkdir -p run/vendor run/.cache run/build/x.prj
  # One packet of a core in column 0 and row 2: a Start frame, and then fillers.
  printf '%s\n' 00020000 f0000000 00000000 00100010 fefefefe fefefefe fefefefe fefefefe >run/out.txt
  echo MADEUP | tee run/vendor/out.txt >run/.cache/out.txt
  printf 'module {\n  aie.device(npu1) {\n' >run/design.mlir
  printf 'module {\n  aie.device(npu1) { // MADEUP\n' >run/.cache/next.mlir
  printf 'module {\n  aie.device(npu1) { // lowered\n' >run/build/x.prj/input.mlir
  expect_kept_back run --trace run/out.txt
  expect_equal "$(stored_files p/direct-run)" 'build/x.prj/input.mlir design.mlir out.txt'
}

test_OpenSpoolIsClosedButASharedFolderIsLeftAlone() {
  mkdir spool shared
  touch shared/notes
  for folder in spool shared; do
    fabscope upload "$samples/frames" --server 127.0.0.1:1 --retries 0 --spool $folder
    chmod -R go+rX $folder
    refuses 'cannot reach' fabscope flush --server 127.0.0.1:1 --retries 0 --spool $folder
  done
  expect_equal "$(stat -c %a spool shared shared/000001-* | xargs)" "700 755 700"
}

test_SpoolKeepsWhatARunSummaryListsButNoHiddenFile() {
  cp -r "$samples/frames" run
  echo 'a new kind of profile' >run/newer.bin
  echo 'PASSWORD=MADEUP' >run/.env
  jq '.files += [{name: "newer.bin", type: "NEWER"}, {name: ".env", type: "NEWER"}]' \
    "$samples/frames/xrt.run_summary" >run/xrt.run_summary
  fabscope upload run --server 127.0.0.1:1 --retries 0 --spool run/spool --name spooled
  ! grep -r MADEUP run/spool || fail "the spool holds a secret"
  serve
  fabscope upload run --spool run/spool --name direct
  expected='native_trace.csv newer.bin summary.csv user_events.csv xrt.ini xrt.run_summary'
  expect_equal "$(stored_files p/spooled)" "$expected"
  expect_equal "$(stored_files p/direct)" "$expected"
}

"test_$1"
