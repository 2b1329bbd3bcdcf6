#!/usr/bin/env bash
# Restores a release's database, and has this build read every run again by itself, with a kill on
# the way. Fails for each stored value that then differs, unless CHANGELOG.md names the correction.
#   tests/releases/refresh.sh FOLDER
set -euo pipefail
release=$(realpath "$1")
# shellcheck source=tests/releases/facts.sh
source "$(dirname "$0")/facts.sh"

# Lines of RUN, KEY and VALUE, between tabs. The key is what the changelog must name.
values_of_run() {
  local run=$1
  fabscope show "$run" --format json | jq -Sc '
    (to_entries[] | select(.key | IN("importId", "revisions", "outdated", "diagnostics", "warningCount") | not) | [.key, .value]),
    (.diagnostics[] | [.code, .])'
  sql "SELECT json_build_array(metric, json_build_array(subject, source, value, quality, caveat))
       FROM reporting.metrics WHERE run = '${run#*/}'"
  # The reason is not stored, but worded from the diagnostics above.
  fabscope tracks "$run" --format json | jq -Sc '["tracks", del(.emptyReason)]'
  if fabscope export "$run" --format csv >spans.csv 2>/dev/null; then echo "[\"spans\", \"$(sha256sum <spans.csv)\"]"; fi
}
all_values() {
  local run
  for run in $(run_names); do
    values_of_run "$run" | jq -r --arg run "$run" '[$run, .[0], (.[1] | tojson)] | join("\t")'
  done | sort
}
all_changes() { fabscope changes --all --format json | jq -S .changes; }
waiting() { fabscope refresh-status --format json | jq -r .waitingCount; }
await_session() {
  until [[ $(sql "SELECT count(*) FROM pg_stat_activity WHERE $1") == 1 ]]; do
    ((SECONDS < 600)) || return
    sleep 0.1
  done
}

# is_named RUN KEY: one item under the changelog's heading on corrections must have, in backticks,
# both the key and the format of one of the run's files. `*` stands for any text in a key.
is_named() {
  local item word formats has_key has_format
  formats=" $(fabscope show "$1" --format json | jq -r '[.files[].format] | join(" ")') "
  while read -r item; do
    has_key='' has_format=''
    while read -r word; do
      # shellcheck disable=SC2053 # The word is a pattern.
      [[ $2 != $word ]] || has_key=1
      [[ $formats != *" $word "* ]] || has_format=1
    done < <(tr '`' '\n' <<<"$item" | sed -n '2~2p')
    [[ -z $has_key || -z $has_format ]] || return 0
  done <corrections
  return 1
}
awk '/^#/ { inside = /Corrections to stored runs/ } inside { printf "%s%s", /^- / ? "\n" : " ", $0 } END { print "" }' \
  "$releases/../../CHANGELOG.md" >corrections

restore_release "$release"
all_values >before
all_changes >changes.before
pruned_import=$(fabscope show kept/pruned --format json | jq -r .importId)
# As if this build had raised the revision that all runs depend on.
sql "UPDATE runs SET revisions = regexp_replace(revisions, 'core=\d+', 'core=0')"
outdated=$(waiting)
((outdated > 30))

# The lock on one run holds the refresh there, so that the kill finds it half done.
sql "BEGIN; SELECT FROM runs WHERE name = 'xrt_trace' FOR KEY SHARE; SELECT pg_sleep(600)" >/dev/null 2>&1 &
await_session "wait_event = 'PgSleep'"
unset FABSCOPE_NO_REFRESH
fabscope-server --database "host=$work/data/postgres user=fabscope dbname=postgres" \
  --grpc 127.0.0.1:0 --http 127.0.0.1:0 >/dev/null 2>>server.log &
doomed=$!
await_session "wait_event_type = 'Lock'" || { kill $doomed && exit 1; }
kill -9 $doomed
left=$(waiting)
((left > 0 && left < outdated))
sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" >/dev/null
kill "$server" && wait "$server"
serve
until [[ $(waiting) == 0 ]]; do
  ((SECONDS < 600))
  sleep 0.5
done
fabscope refresh-status --format json | jq -e '.failedCount == "0" and .prunedCount == "1"' >/dev/null
[[ $(fabscope show kept/pruned --format json | jq -r .importId) == "$pruned_import" ]]

all_changes | diff changes.before -
all_values >after
comm -3 before after | sed 's/^\t//' | cut -f1,2 | sort -u >differing
: >unnamed
while IFS=$'\t' read -r run key; do is_named "$run" "$key" || echo "$run: $key" >>unnamed; done <differing
echo "$outdated runs were read again, $left of them after a kill. Of $(wc -l <before) values, those under" \
  "$(wc -l <differing) keys differ, and the changelog does not name $(wc -l <unnamed)."
cat unnamed
[[ ! -s unnamed ]]
