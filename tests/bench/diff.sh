#!/usr/bin/env bash
# Measures the diff beside GNU diff on synthetic traces; docs/performance.md has the method.
#   tests/bench/diff.sh [SPANS]
spans=${1:-2000000}
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

# store NAME SEED EDIT_RATE: uploads a trace, and lists its names track by track in NAME.txt.
store() {
  fabscope-bench generate "$spans" "$2" "$3" >trace.csv
  fabscope upload trace.csv --name "$1" >/dev/null
  awk -F, '$2 == 0 && $5 == "API_CALL" { print $4, $6 }' trace.csv | sort -sn -k1,1 | cut -d' ' -f2 >"$1.txt"
}
store base 1 0
store edited 1 0.01
store unrelated 2 0
sync

# Both must find the same number of edits.
ours=$(fabscope diff bench/base bench/edited --format json | jq '[.addedSpans, .removedSpans | tonumber] | add')
theirs=$(diff --minimal base.txt edited.txt | grep -c '^[<>]' || true)
((ours == theirs)) || { echo "$ours edits, but diff --minimal finds $theirs" >&2; exit 1; }

medians 7 'fabscope diff bench/base bench/edited' 'diff --minimal base.txt edited.txt || true' 'fabscope diff bench/base bench/unrelated' |
  awk -v edits="$ours" '{
    printf "%-28s %7.3f s   diff --minimal %7.3f s   %5.2f times as fast\n", "diff with " edits " edits", $1, $2, $2 / $1
    printf "%-28s %7.3f s   %.2f times as long\n", "diff of unrelated runs", $3, $3 / $1 }'
