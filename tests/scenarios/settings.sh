#!/usr/bin/env bash
# Checking an xrt.ini, and the ones that the product itself prints.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"

# expect_fault TEXT LINE...: an xrt.ini of these lines must fail the check, which must say the text.
expect_fault() {
  local code=0
  printf '%s\n' "${@:2}" >xrt.ini
  fabscope check-ini xrt.ini --format csv >verdict || code=$?
  expect_equal $code 1
  expect_text verdict "$1"
}

test_IniCheckNamesWhatXrtWouldIgnore() {
  expect_fault 'write opencl_trace' '[Debug]' opencl_trce=true
  expect_fault 'duplicate section' '[Debug]' opencl_trace=true '[Debug]' native_xrt_trace=true
  expect_fault 'duplicate key' '[Debug]' opencl_trace=true opencl_trace=true
  expect_fault 'comment' '[Debug]' 'opencl_trace=true ; for the timeline'
  expect_fault 'ignores it; write buffer_size' '[Debug]' aie_trace_buffer_size=64M
  expect_fault 'names no metric set' '[Debug]' aie_trace=true
  fabscope check-ini xrt.ini --release 2022.2
  expect_fault 'write start_time' '[AIE_trace_settings]' start_tme=2ms
  expect_fault 'must stand under [AIE_trace_settings]' '[Debug]' graph_based_aie_tile_metrics=all:all:all_stalls
  expect_fault 'byte order mark' $'\xef\xbb\xbf[Debug]' opencl_trace=true
  printf '[Debug]\r\n  aie_dtrace = true\r\n' >xrt.ini
  fabscope check-ini xrt.ini
  refuses 'cannot read' fabscope check-ini absent.ini
}

test_EveryIniOfTheManualAndOfAPlanPassesTheCheck() {
  awk '/^```/ { inside = /^```ini/; count += inside; next } inside { print >("manual" count ".ini") }' \
    "$scenarios"/../../{README.md,docs/*/*.md}
  grep -o '\[Debug\][^"]*' "$scenarios"/../../client/web/src/project/FirstSteps.tsx | sed 's/\\n/\n/g' >manual-page.ini
  serve
  # One packet, as XRT writes it: a Start frame, and then the first two slots in turn.
  printf '0x%s\n' 00020000 f0000000 00000000 05150515 05150515 05150515 05150515 05150515 >aie_trace_0_0.txt
  fabscope upload aie_trace_0_0.txt --name traced --slots INSTR_EVENT_0,INSTR_EVENT_1
  fabscope plan traced --format json | jq -r '.recipes[0].lines[]' >plan1.ini
  fabscope plan traced --format json | jq -r '.recipes[1].lines[]' >plan2.ini
  for ini in manual*.ini plan1.ini plan2.ini; do
    fabscope check-ini "$ini" --format csv >verdict
    expect_text verdict ,yes,
  done
}

test_TheManualHasTheProductsTableOfRecipes() {
  fabscope recipes --format markdown | grep '^|' | sed 's/\\//g' >printed
  grep -Fxf printed "$scenarios"/../../docs/reference/capturing.md | diff printed - ||
    fail 'paste the output of "fabscope recipes --format markdown" into docs/reference/capturing.md, without its backslashes'
}

"test_$1"
