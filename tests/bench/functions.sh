#!/usr/bin/env bash
# Measures function profiles beside gprof, on synthetic programs; docs/performance.md has the method.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

for functions in 12500 50000; do
  mkdir "$functions"
  fabscope-bench program "$functions" "$functions"
  # Each upload has a label of its own, so that it is not found stored already.
  upload="fabscope upload $functions --label round=\$(date +%s%N)"
  medians 3 "$upload && fabscope functions bench/latest && fabscope functions bench/latest --calls" \
    "$upload && fabscope functions bench/latest --limit 0 && fabscope functions bench/latest --calls --limit 0" \
    "gprof -b $functions/app.elf $functions/gmon.out" |
    awk -v n="$functions" '{
      printf "%d functions: gprof %.3f s\n", n, $3
      printf "  %-34s %7.3f s   %5.1f times as fast\n", "upload, and a page of each view", $1, $3 / $1
      printf "  %-34s %7.3f s   %5.1f times as fast\n", "upload, and every row of both", $2, $3 / $2 }'
done
