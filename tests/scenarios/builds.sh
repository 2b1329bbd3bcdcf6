#!/usr/bin/env bash
# The reports of builds: real ones against the values that the corpus lists, and edits of the synthetic sample.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

upload_cases() {
  [[ -n ${FABSCOPE_CORPUS:-} ]] || skip "FABSCOPE_CORPUS does not name a folder of real runs"
  local name
  for name; do
    fabscope upload "$FABSCOPE_CORPUS/builds/$name"-*/ --name "$name" --test "${name%-[0-9]}" --commit '' >/dev/null
  done
}

# check_exits CODE ARGUMENT...: leaves the output in `said`.
check_exits() {
  local code=0
  fabscope check "${@:2}" >said 2>&1 || code=$?
  ((code == $1)) || fail "'check ${*:2}' gave $code: $(cat said)"
}

field_of_build() { fabscope builds "$1" --format json | jq -r "$2"; }

# upload_edited NAME SED_SCRIPT...: the sample, with its timing met.
upload_edited() {
  rm -rf build
  cp -r "$samples/fir-build-synthetic" build
  sed -i 's/-0\.250  *-0\.350  *2 /'"$(printf '%6s%11s%25s ' 0.250 0.000 0)/" build/vivado/timing_summary_routed.rpt
  local script
  for script in "${@:2}"; do find build -type f -exec sed -i "$script" {} +; done
  fabscope upload build --name "$1" --test fir --commit '' >/dev/null
}

test_EveryRealBuildGivesItsExpectedFigures() {
  serve
  upload_cases
  for folder in "$FABSCOPE_CORPUS"/builds/*/; do
    name=$(basename "$folder")
    fabscope upload "$folder" --name "$name" --commit '' >/dev/null
    fabscope builds "$name" >/dev/null
    fabscope metrics "$name" --format json | jq -r --arg case "$name" '.metrics[] | [$case, .name, .subject, .value] | @tsv'
  done >found
  awk -F'\t' 'NR == FNR { found[$1, $2, $3] = $4; next }
    FNR > 1 && !(($1, $2, $3) in found && found[$1, $2, $3] == $4 + 0) { print $0, "found:", found[$1, $2, $3] }
    END { if (FNR < 1000) print "too few rows" }' found "$FABSCOPE_CORPUS/builds/EXPECTED.tsv" >wrong
  expect_equal "$(cat wrong)" ""
  # What the reports do not know has no figure.
  awk -F'\t' 'NR == FNR { expected[$1, $2, $3]; names[$2]; next }
    $2 in names && !(($1, $2, $3) in expected)' "$FABSCOPE_CORPUS/builds/EXPECTED.tsv" found >surplus
  expect_equal "$(cat surplus)" ""
}

test_ARealCosimulationOfTheDayBeforeFailsNoBuild() {
  serve
  upload_cases kv260-canny-2 kv260-canny-3
  check_exits 2 kv260-canny-3
  expect_text said "upload every build's reports as a test of"
  fabscope builds kv260-canny-3 >said
  expect_text said 'canny_top is unknown: its report, which says that it failed, is older'
}

test_ABuildThatNeverRanGetsNoAdviceOnXrtIni() {
  serve
  fabscope upload "$samples/fir-build-synthetic" --name build >said
  expect_text said 'fabscope builds p/build'
  refuses 'a build that never ran' fabscope critical-path build
  refuses 'a build that never ran' fabscope what-if build
}

test_ATableSortsByAMetricWithoutItsOnlySubject() {
  serve
  fabscope upload "$samples/fir-build-before-synthetic" --name quick >/dev/null
  fabscope upload "$samples/fir-build-synthetic" --name slow >/dev/null
  fabscope table --metric hls.latency_max_cycles --sort hls.latency_max_cycles --format json >shown
  expect_equal "$(jq -r '[.runs[].name | split("/")[-1]] | join(" ")' shown)" 'quick slow'
}

test_RealRunsJoinTheirBuildsOnlyOnEvidence() {
  serve
  upload_cases ultra96-encoder-tree kv260-canny-3 vck190-calo-pl ku3-cnn-3 ku3-cnn-4
  expect_equal "$(field_of_build ultra96-encoder-tree '[.join, .tables[0].id] | join(" ")')" "BUILD_JOIN_SAME estimate_and_measurement"
  # 69,504 cycles at 250 MHz.
  expect_equal "$(field_of_build ku3-cnn-4 '.tables[0].rows[] | select(.[1] == "fc1") | .[4] * 1000 | round')" 278
  expect_equal "$(field_of_build vck190-calo-pl .join)" BUILD_JOIN_SAME
  expect_equal "$(field_of_build kv260-canny-3 '[.join == "BUILD_JOIN_SAME", (.tables | any(.id == "estimate_and_measurement"))] | any')" false
  fabscope diff ku3-cnn-3 ku3-cnn-4 --format json | jq -r '.findings[].text' >said
  expect_text said "latency of fc1 went from 340,840 to 69,504 cycles (-80 %). A measured call went from 1.44 ms to 304 us (-79 %)."
}

test_TheGateJudgesRealBuilds() {
  serve
  upload_cases ku035-nic-failed kv260-canny-1 kv260-canny-2 u55c-hls4ml-scaled-1 u55c-hls4ml-scaled-2 artix7-unconstrained
  check_exits 1 ku035-nic-failed
  expect_text said 'by 0.003 ns on clk_200mhzmhz_mmcm_out'
  check_exits 1 kv260-canny-2 --baseline kv260-canny-1
  expect_text said 'hls.latency_max_cycles[canny_top]'
  check_exits 0 u55c-hls4ml-scaled-2 --baseline u55c-hls4ml-scaled-1
  check_exits 2 artix7-unconstrained
}

test_TheGateAllowsForScatterAndFollowsARenamedLoop() {
  serve
  upload_edited base
  upload_edited scatter 's/21168/21400/; s/ 0\.250 / 0.004 /'
  check_exits 0 scatter --baseline base
  upload_edited larger 's/21168/23000/'
  check_exits 1 larger --baseline base
  expect_text said area.lut
  upload_edited moved 's/LOOP_21_2/LOOP_25_2/g'
  check_exits 0 moved --baseline base
  upload_edited slower 's/LOOP_21_2/LOOP_25_2/g; /LOOP_25_2 *|/s/ 4 |/ 7 |/'
  check_exits 1 slower --baseline base
  expect_text said 'loop.ii[fir/VITIS_LOOP_25_2]'
  fabscope diff base slower --format json | jq -r '.findings[].text' >said
  expect_text said 'The II of fir/VITIS_LOOP_25_2 went from 4 to 7'
}

test_ALoopThatIsAddedAboveHidesNoRiseInII() {
  serve
  # with_loop_above II TRIPS: a sed script that moves the sample's loop down, and gives the new one its name.
  with_loop_above() { echo "/LOOP_21_2 *|/ { h; s/ 4 |/ $1 |/; s/1024/$2/; p; g; s/21_2/30_3/ }"; }
  rise='/LOOP_30_3 *|/s/ 4 |/ 7 |/'
  upload_edited base
  upload_edited added "$(with_loop_above 9 '  16')"
  check_exits 0 added --baseline base
  upload_edited slower "$(with_loop_above 1 '  16')" "$rise"
  check_exits 1 slower --baseline base
  expect_text said 'loop.ii[fir/VITIS_LOOP_30_3]'
  fabscope diff base slower --format json | jq -r '.findings[].text' >said
  expect_text said 'The II of fir/VITIS_LOOP_30_3 went from 4 to 7'

  upload_edited alike "$(with_loop_above 1 1024)" "$rise"
  check_exits 2 alike --baseline base
  expect_text said 'the one that had an II of 4 as fir/VITIS_LOOP_21_2'
  fabscope diff base alike --format json | jq -r '.findings[] | "\(.effect) \(.text)"' >said
  expect_text said 'EFFECT_NEUTRAL fir/VITIS_LOOP_30_3 has an II of 7'
  fabscope accept alike
  check_exits 0 alike --baseline base
}

test_AHistoryTakesNoNewLoopForTheOldOneOfItsName() {
  serve
  added='/LOOP_21_2 *|/ { h; s/ 4 |/ 9 |/; s/1024/  16/; p; g; s/21_2/30_3/ }'
  for n in 1 2 3 4 5 6; do upload_edited "before$n"; done
  for n in 1 2 3 4; do upload_edited "added$n" "$added"; done
  for n in 1 2 3 4; do upload_edited "slower$n" "$added" '/LOOP_21_2 *|/s/ 9 |/12 |/'; done
  for metric in loop.ii 'loop.ii[fir/VITIS_LOOP_21_2]'; do
    expect_equal "$(fabscope history --metric "$metric" --format json | jq -r '[.changes[].run | split("/")[-1]] | join(" ")')" slower1
  done
}

test_ALoopWithTwoNamesIsJudgedOnce() {
  serve
  upload_cases u250-tcp-recv-guidance
  fabscope upload "$FABSCOPE_CORPUS"/builds/u250-tcp-recv-guidance-*/ --name again --commit '' >/dev/null
  fabscope check again --baseline u250-tcp-recv-guidance --format json |
    jq -r '.tests[].results[] | select(.metric == "loop.ii") | .subject' >said
  expect_equal "$(grep VITIS_LOOP_96_1 said)" prepare_sha/VITIS_LOOP_96_1
}

test_AnAcceptedMissOfTimingHoldsUntilItGrowsOrIsMended() {
  serve
  git init --quiet --initial-branch main checkout
  cd checkout
  git config user.name Test && git config user.email test@example.com
  # build_commit SLACK: a commit on the current branch, and its build.
  build_commit() {
    git commit --quiet --allow-empty --message "$1"
    sed "s/-0\.250/$1/" "$samples/fir-build-synthetic/vivado/timing_summary_routed.rpt" >timing.rpt
    [[ $1 == -* ]] || cp "$samples/fir-build-before-synthetic/vivado/timing_summary_routed.rpt" timing.rpt
    fabscope upload timing.rpt --test fir >/dev/null
  }
  build_commit -0.120
  git switch --quiet --create wider
  build_commit -0.250
  check_exits 1
  expect_text said 'Why: fabscope builds p/'
  fabscope accept latest >/dev/null
  check_exits 0
  git switch --quiet main
  git merge --quiet --no-ff --no-commit wider
  build_commit -0.260
  check_exits 0
  build_commit -0.300
  check_exits 0
  build_commit -9.250
  check_exits 1
  build_commit met
  check_exits 0
  build_commit -0.250
  check_exits 1
  cd ..
}

test_AReportThatOutlivedItsSynthesisStandsInForNoCosimulation() {
  serve
  for day in 5 3; do
    rm -rf hls && mkdir hls
    cp "$scenarios"/../fixtures/build/{csynth.rpt,csynth.xml} hls
    sed "s/: synthetic/: Mon Mar  $day 10:00:00 CET 2024./" "$scenarios/../fixtures/build/blur_cosim.rpt" >hls/blur_cosim.rpt
    fabscope upload hls --name "day$day" --commit '' >/dev/null
  done
  check_exits 1 day3 --baseline day5
  expect_text said 'only the report of an earlier synthesis'
}

test_TheGateSeesTheFirstLoweredClockAndALostPipeline() {
  serve
  unknown_trips='/LOOP_21_2 *|/s/1024/   ?/'
  upload_edited base "$unknown_trips"
  upload_edited serial "$unknown_trips" '/LOOP_21_2 *|/s/ 4 |/ - |/'
  check_exits 1 serial --baseline base
  expect_text said 'loop.ii[fir/VITIS_LOOP_21_2]'

  upload_edited met
  guidance=$scenarios/../fixtures/build/guidance.json
  cp "$samples/fir-build-synthetic/vivado/timing_summary_routed.rpt" build/vivado
  cp "$guidance" build
  fabscope upload build --name other-clock --test fir --commit '' >/dev/null
  expect_equal "$(field_of_build other-clock .timing)" TIMING_OUTCOME_MISSED
  sed 's/300.000000/250/; s/270.0/235.2/' "$guidance" >build/guidance.json
  fabscope upload build --name lowered --test fir --commit '' >/dev/null
  expect_equal "$(field_of_build lowered .timing)" TIMING_OUTCOME_CLOCK_LOWERED
  check_exits 1 lowered --baseline met
  expect_text said 'a clock was lowered by 5.9 %'
  check_exits 0 met --baseline lowered
}

test_OnlyLikeStagesAreCompared() {
  serve
  upload_edited routed
  fabscope upload build/vivado/full_util_synthed.rpt --name early --test fir --commit '' >/dev/null
  fabscope diff routed early --format json | jq -r '.findings[].text, .tables[].rows[][0]' >said
  expect_text said "The area is not compared: the base's report is routed, and the candidate's synthesised."
  ! grep -F area.lut said || fail "the diff compares the LUTs"
  check_exits 1 early --baseline routed
  expect_text said 'area.* are not compared'
  expect_equal "$(fabscope history --test fir --metric area.lut --format json | jq -c '[.points[].value]')" '[24000]'
}

test_ABuildThatFailedWithoutAReportIsARun() {
  serve
  mkdir empty
  echo notes >empty/notes.txt
  refuses 'no profiling file' fabscope upload empty
  fabscope upload empty --failed --name a --commit '' >/dev/null
  fabscope upload --failed --name b --commit '' >/dev/null
  expect_equal "$(fabscope runs --format json | jq -c '[.runs[].status]')" '["RUN_STATUS_FAILED","RUN_STATUS_FAILED"]'
  expect_equal "$(stored_files a)" ""
  check_exits 1 b
}

"test_$1"
