#!/usr/bin/env bash
# Measures the VCD importer beside vcd2fst, the raw trace decoder and the naming of stalls, on synthetic files;
# docs/performance.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

peak() { { command time -f %M "$@" >/dev/null; } 2>&1; }

fabscope-bench vcd 32 9000 10000 80 >small.vcd
fabscope-bench vcd 32 9000 100000 80 >large.vcd
medians 3 'fabscope-bench import large.vcd' 'vcd2fst large.vcd large.fst' |
  awk -v size="$(stat -c %s large.vcd)" '{ printf "%-28s %7.3f s   vcd2fst %7.3f s   %5.2f times as fast\n", "VCD of " int(size / 1e6) " MB", $1, $2, $2 / $1 }'
printf '%-28s %7d KB, and %d KB for a tenth of it\n' "peak memory" "$(peak fabscope-bench import large.vcd)" "$(peak fabscope-bench import small.vcd)"

fabscope-bench frames 10000000 >trace.bin
spans=$(fabscope-bench import trace.bin | cut -d' ' -f1)
medians 5 'fabscope-bench import trace.bin' | awk -v spans="$spans" '{ printf "%-28s %7.1f million edges a second\n", "raw trace", 2 * spans / $1 / 1e6 }'

# Each output has 14 lock stalls, and an upload names them.
for run in 'small 10000' 'large 100000'; do
  mkdir "${run% *}"
  fabscope-bench npu "${run#* }" "${run% *}"
done
# shellcheck disable=SC2016 # Each round needs a name of its own.
medians 3 'fabscope upload small --name s$$' 'fabscope upload large --name l$$' |
  awk '{ printf "%-28s %7.3f s, and %.1f times that for ten times the stalls\n", "upload with named stalls", $1, $2 / $1 }'
