#!/usr/bin/env bash
# Fuzzes the parsers under ASan and UBSan: all targets, or the named ones, each for SECONDS. The inputs
# of the unit tests are the seeds. What was learnt, and each finding, stays in build/sanitized/fuzz.
#   tests/fuzz/run.sh [SECONDS] [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}

# The formats whose files each target mutates.
declare -A formats=(
  [vtf]="xrt_trace"
  [legacy]="xrt_timeline emulator_timeline"
  [tables]="xrt_summary emulator_profile xrt_power vitis_ai_profile aie_profile"
  [design]="xclbin xclbin_info link_summary xrt_run_summary xrt_ini waveform pl_deadlock"
  [gprof]="gmon elf"
  [vcd]="aie_vcd aie_ctf"
  [aie_trace]="aie_trace aie_trace_json aie_mlir aie_trace_config options"
  [mlir]="aie_mlir"
  [layers]="npu_layer_times npu_layer_names"
  [aie_reports]="aie_graph aie_metadata aie_status aie_status_text aie_run_summary aie_function_profile
    aie_simulator_log aie_simulator_options aie_throughput aie_output aie_timestamps x86sim_deadlock"
  [chrome]="chrome_trace"
  [vivado]="vivado_timing vivado_utilization vivado_power"
  [hls]="hls_report hls_summary hls_xml hls_cosim system_estimate build_summary build_guidance build_log aie_core_size"
  [chunk]="chunk"
  [piece]="xrt_trace xrt_timeline xrt_power aie_profile"
  [request]="request"
)
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=("${!formats[@]}")

work=$PWD/build/sanitized/fuzz
FABSCOPE_FUZZ_SEEDS=$work/seeds tests/sanitize.sh --quiet
tests/fuzz/request_seeds.sh "$work/seeds/request"
mapfile -d '' declared < <(grep -rhzoP 'const Format k\w+\{\s*\.id = "\K\w+' server/import)
((${#declared[@]} > 0)) || { echo "$0 finds no format declared in server/import." >&2; exit 1; }
for format in "${declared[@]}"; do
  [[ -d $work/seeds/$format ]] || { echo "No unit test imports a small file of the format $format." >&2; exit 1; }
  grep -qw "$format" <<<"${formats[*]}" || { echo "No target in $0 has the format $format." >&2; exit 1; }
done
cmake --build build/sanitized --target import_fuzzer chunk_fuzzer piece_fuzzer request_fuzzer

cd "$work"
failed=0
for target in "${targets[@]}"; do
  read -rd '' -a seeds <<<"${formats[$target]:?is not one of ${!formats[*]}}" || true
  program=../bin/${target}_fuzzer
  [[ -x $program ]] || program=../bin/import_fuzzer
  mkdir -p "$target"
  "$program" -max_total_time="$seconds" -max_len=65536 -timeout=25 -artifact_prefix="$target-" \
    -entropic_scale_per_exec_time=1 "$target" "${seeds[@]/#/seeds/}" >"$target.log" 2>&1 || failed=1
  echo "$target: $(grep -E '^(Done|SUMMARY)|written to' "$target.log")"
done
exit "$failed"
