#!/usr/bin/env bash
# The folder `cases` beside the corpus has small synthetic inputs that release 0.1.0 got wrong. Each
# must give what its EXPECTED.txt says. storage.sh and hangs.sh have the set-ups of the database.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"
cases=${FABSCOPE_CORPUS:-}/../cases
[[ -n ${FABSCOPE_CORPUS:-} && -d $cases ]] || skip "there is no folder of cases beside FABSCOPE_CORPUS"
serve

# given PATH [ARGUMENT...]: uploads it as the run that the checks below ask about.
given() {
  echo "Case $1"
  run=r$((++count))
  fabscope upload "$cases/$1" "${@:2}" --name "$run" --commit '' >uploaded 2>&1 || fail "$(cat uploaded)"
}
count=0
ask() { fabscope "$1" "$run" "${@:2}"; }
# On one line, with single spaces.
ask_text() { ask "$@" 2>&1 | tr -s ' \n' ' '; }
shows() { ask_text "${@:2}" >answer && expect_text answer "$1"; }
lacks() {
  ask_text "${@:2}" >answer
  ! grep -qF -- "$1" answer || fail "did not expect '$1' in: $(cat answer)"
}
status_is() { expect_equal "$(ask show --format json | jq -r .status)" "RUN_STATUS_$1"; }
codes() { ask show --format json | jq -r --arg below "$1" '[.diagnostics[] | select(.severity != $below).code] | unique | join(" ")'; }
warnings_are() { expect_equal "$(codes SEVERITY_INFO)" "$1"; }
notes() { [[ " $(codes none) " == *" $1 "* ]] || fail "no $1 among: $(codes none)"; }
metric() { ask metrics --format json | jq --arg n "$1" --arg s "$2" '[.metrics[] | select(.name == $n and .subject == $s).value][0]'; }
is_near() { jq -en "($1 - $2 | fabs) <= $3" >/dev/null || fail "expected $2, but got $1"; }
metric_is() { is_near "$(metric "$1" "$2")" "$3" "${4:-0.05}"; }
results() { ask guidance --format json | jq -c --arg rule "$1" '[.results[] | select(.rule == $rule)]'; }
unmet() { results "$1" | jq -r '[.[] | select(.outcome == "RULE_OUTCOME_NOT_MET").subject] | length'; }
effects() { fabscope diff "$1" "$run" --format json | jq -r '[.findings[].effect] | unique | join(" ")'; }
has_no_effect() { [[ $(effects "$1") != *$2* ]] || fail "$(fabscope diff "$1" "$run")"; }

test_CasesOfHostAndFabric() {
  given xrt-own-trace-buffer/base
  base=$run
  metric_is phase.time_ms 'active window' 2.21 0.01
  metric_is transfer.mean_kb WRITE "$(jq -n "4194.3 / $(metric transfer.transfers WRITE)")" 1
  expect_equal "$(unmet IDLE_GAP)" 0
  lacks 37.7 guidance
  given xrt-own-trace-buffer/faster
  metric_is phase.time_ms 'active window' 0.71 0.01
  has_no_effect "$base" REGRESSION

  given unawaited-kernel-called-idle/run
  expect_equal "$(results IDLE_GAP | jq -r '.[0].outcome')" RULE_OUTCOME_NO_DATA
  lacks 'show none' summary --table kernels
  given unawaited-kernel-called-idle/graph
  expect_equal "$(unmet IDLE_GAP)" 0
  # From the graph's run at 801.1 ms to the end of its wait at 900 ms.
  metric_is phase.time_ms compute 98.9

  given unmonitored-cu-called-unused/run
  expect_equal "$(unmet UNUSED_CUS)" 0
  given tiny-port-ranked-first/run
  is_near "$(ask guidance --format json | jq '[.results[] | select(.rule | startswith("KERNEL_")).maxGainMs // 0] | max')" 0.15 0.151

  given missing-log-blamed/run
  warnings_are ''
  lacks xocl.log summary
  expect_equal "$(unmet INCOMPLETE_CAPTURE)" 0
  given pl-deadlock
  status_is HUNG
  shows "$(grep -m1 -v '^DEVICE\|:$' "$cases/pl-deadlock/pl_deadlock_diagnosis.txt" | cut -c1-30)" show
  refuses '2 separate runs' fabscope upload "$cases/renamed-runs-in-one-folder/results"

  mkdir backwards
  cp "$FABSCOPE_CORPUS"/xrt/u280-vadd-2-*/{opencl_trace,device_trace_*}.csv backwards
  sed -i -E 's/^([0-9]+,[1-9][0-9]*),[0-9.]+,([0-9]+,KERNEL(,|$))/\1,0.001,\2/' backwards/device_trace_*.csv
  cases=$PWD given backwards
  shows 'before they start' summary --table compute_units
  lacks --profile.exec summary --table compute_units
}

test_CasesOfBounds() {
  given launch-overhead
  expect_equal "$(unmet LAUNCH_OVERHEAD)" 1
  # The window begins and ends with the kernel's own time, so it lacks one overhead in all.
  is_near "$(results LAUNCH_OVERHEAD | grep -oP 'about \K\d+(?= us for each)')" 113 2
  given pl-deadlock
  shows 'unknown: the run hangs' guidance
  given stream-backpressure-unreported/run
  expect_equal "$(ask guidance --format json | jq -r '.results[0] | "\(.rule) \(.subject) \(.actual)"')" 'STREAM_STALLS mid_1/out 70'
  shows 'the AI Engine does not take the data' guidance
}

test_CasesOfDesigns() {
  given aie-streams-lost-in-diagram/run
  expect_equal "$(ask diagram --format json | jq '.designs[0].streams | length')" 3
  shows 'mid_1/OUT ai_engine_0/graph_in' diagram
  shows 'ai_engine_0/graph_out writer_1/IN' diagram
  given stream-links-as-ddr-banks/run
  expect_equal "$(ask diagram --format json | jq -r '[.designs[0].memories[].name] | join(" ")')" DDR
  lacks 'banks of its kind free' guidance
  for xclbin in swemu-xclbin-{misread,refused}/app.xclbin; do
    given "$xclbin"
    shows 'scale_1/M_AXI_GMEM 512' diagram
    expect_equal "$(ask diagram --format json | jq '[.designs[0].memories[] | select((.sizeBytes // 0 | tonumber) > 17179869184)] | length')" 0
  done
  given aie-graph-2021-placement-lost/run
  shows 3,0 graph
  shows buf0 graph
}

test_CasesOfDiffs() {
  given improvement-though-total-rose/base
  base=$run
  given improvement-though-total-rose/candidate
  has_no_effect "$base" IMPROVEMENT
  fabscope diff "$base" "$run" --format json | jq -r '.findings[0].text' >answer
  expect_text answer 'in all its time went from 16'
  given levels-within-a-run/a
  base=$run
  given levels-within-a-run/b
  has_no_effect "$base" REGRESSION
  fabscope diff "$base" "$run" --format json | jq -r '.findings[0].text' >answer
  expect_text answer 'between the same levels within each run'
}

test_CasesOfSettings() {
  given ini-duplicate-section/run
  expect_equal "$(results INI_INEFFECTIVE | jq -r '[.[].outcome] | unique | join(" ")')" RULE_OUTCOME_NOT_MET
  fabscope check-ini "$cases/ini-aie-keys/run/xrt.ini" --release 2023.1 --format csv >answer && fail 'it passed'
  expect_text answer 'names no metric set'
  expect_equal "$(grep -c '^aie_trace_\(metrics\|buffer_size\).*ignores it' answer)" 2
  given ini-aie-keys/run
  lacks 'no such key' guidance
  lacks 'ignores it' guidance
}

test_CasesOfSimulators() {
  given aiesim-2021-text-profile-refused
  metric_is function.calls scale 1
  metric_is function.self_cycles scale 100
  given aiesim-idle-core-called-damaged
  warnings_are ''
  notes idle_core
  given aiesim-log-without-banner/finished
  status_is OK
  shows 2000000 summary
  cp -r --no-preserve=mode "$cases/aiesim-log-without-banner/finished" stopped
  sed -i '/done executing/,$d' stopped/AIESimulator.log
  cases=$PWD given stopped
  status_is ABORTED
  given aiesim-timeout-called-ok/run
  status_is ABORTED
}

expect_core() {
  metric_is tile.iterations "$1" "$2"
  metric_is tile.lock_stall_pct "$1" 20 0.5
}

test_CasesOfXrtsArrayFiles() {
  given control-xrt-trace/run
  expect_core 24,0 40
  metric_is tile.period_cycles 24,0 1000
  shows graph_based_aie_tile_metrics=all:all:all_stalls plan
  given interface-packet-type-4-few/run
  expect_core 24,0 40
  [[ $(codes SEVERITY_INFO) != *bad_part* ]] || fail 'packets were refused'
  shows PORT_RUNNING_0 tracks
  given aieml-taken-for-aie1/run
  warnings_are ''
  shows '10,0 dma_s2mm_0_stalled_lock 16000 40' summary
  for event in START_TASK FINISHED_BD FINISHED_TASK; do shows "DMA_S2MM_0_$event" tracks; done
  given npu-core-row/run
  expect_equal "$(ask metrics --format json | jq -r '[.metrics[].subject] | unique | join(" ")')" '0,0 0,1'
  given npu-start-time-ignored/run
  notes ineffective_delay
  expect_equal "$(ask show --format json | jq .environment.delay)" null
  given event1-stops-xrt-trace/run
  notes stops_at_event1
  { ask plan || true; } >answer 2>&1
  ! grep -q 'add event0' answer || fail "$(cat answer)"
  given reuse-buffer/run
  lacks trace_buffer_full show --format json

  given interface-latency-counter/run
  shows '6,0 interface latency in cycles 410' summary
  given npu-counters-one-poll/run
  metric_is tile.lock_stall_cycles 1,0 734000
  metric_is tile.memory_stall_cycles 1,0 1200
  expect_equal "$(metric tile.lock_stall_pct 1,0)" null
  given two-partitions-counters/run
  metric_is tile.lock_stall_pct 2,0 90
  metric_is tile.lock_stall_pct 20,0 1

  given status-error-halt/run
  status_is HUNG
  shows dm_address_out_of_range stalls
  given aie-one-dump-of-waiting-cores "$samples/hang-synthetic/compiler_report.json"
  shows 'second dump' stalls
}

test_CasesOfSteadyStates() {
  given aie-two-kernels-one-core/run
  expect_equal "$(ask plan --iteration 1000 --format json | jq -r '"\(.steadyFromIteration) \(.periodCycles) \(.targetStartCycle)"')" '1 3300 3296010'
  shows 'unnamed 2 32' stalls
  given aie-wait-between-launches/run
  shows 'sets the pace: it waits only 0.1 %' stalls
  shows 'a pause of 30,000 cycles' stalls
  expect_equal "$(unmet TILE_STALLS)" 0
}

test_CasesOfMlirAie() {
  for case in control-mlir mlir-write32-operands; do
    given "$case/run"
    expect_core 0,2 20
    metric_is tile.kernel_cycles 0,2 699
    warnings_are ''
    shows 'buffer_size = 8192 ' plan
  done
  given mlir-buffer-length-words/run
  warnings_are ''
  given aie-slices-of-several-runs
  notes several_launches
  lacks overran show
}

"test_$1"
