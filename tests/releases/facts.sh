# shellcheck shell=bash
# What a release promises, as lines that every later release must print too; it may print more.
releases=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=tests/faults/common.sh
source "$releases/../faults/common.sh"
export LC_ALL=C FABSCOPE_PROJECT=kept FABSCOPE_PUBLIC_URL=https://fabscope.example.com FABSCOPE_NO_RETENTION=1

serve() {
  start_server
  export FABSCOPE_SERVER=$grpc
}

# Reads JSON, and prints a line for each path of keys, with all the values at that path.
values_by_key() {
  jq -r --arg label "$1" '[tostream | select(length == 2 and .[1] != [] and .[1] != {}) | .[0] |= (map(strings) | join("."))] |
    group_by(.[0])[] | "\($label): \(.[0][0]) = \(map(.[1]) | tojson)"'
}
stored() { fabscope "$@" --format json | values_by_key "$*"; }

# A later release may correct what is computed on demand, so only the answer's keys are promised.
# A run that lacks what the question needs gives no line.
computed() {
  local answer
  answer=$(fabscope "$@" --format json 2>/dev/null) || (($? == 1)) || return 0
  echo "$*: answers"
  jq -r --arg command "$1" '[paths | map(strings) | join(".")] | unique[] | "\($command) has \(.)"' <<<"$answer"
  jq -r --arg command "$1" '.tables[]? | "\($command) has the column \(.id).\(.columns[].id)"' <<<"$answer"
}

run_names() { fabscope runs --format json | jq -r '.runs[].name | sub("^projects/"; "") | sub("/runs"; "")'; }

facts_of_run() {
  local run=$1 clock question
  for question in show metrics tracks; do stored "$question" "$run"; done
  for question in summary guidance diagram functions timeline stalls stall-list graph plan check; do
    computed "$question" "$run"
  done
  computed diff "$run" "$run"
  [[ $run != */pruned ]] || return 0
  for clock in $(fabscope tracks "$run" --format json | jq -r '. as $all | [.tracks[].clock] | unique[] | $all.clocks[.].name | @base64'); do
    stored spans "$run" --clock "$(base64 -d <<<"$clock")" --limit 500
  done
  # An export reads every chunk, and a download checks every file's digest.
  echo "$run exports $(fabscope export "$run" --format csv 2>/dev/null | wc -l) lines"
  mkdir files
  fabscope download "$run" -o files >/dev/null 2>&1 && find files -type f -exec sha256sum {} + | sed "s|^|$run keeps |"
  rm -r files
}

facts_of_interface() {
  local command view
  for command in $(fabscope --completion | grep -oP "^ +\K[a-z-]+(?=\) words=)"); do
    fabscope "$command" --help | grep -oP '^  (-\w,)?\K--[a-z-]+' | sed "s/^/fabscope $command takes /" || echo "fabscope $command exists"
  done
  fabscope --help | grep -oP '^  (-\w,)?\K--[a-z-]+|(?<=Env:)\w+' | sed 's/^/fabscope takes /'
  fabscope-server --help | grep -oP '^  (-\w,)?\K--[a-z-]+|(?<=Env:)\w+' | sed 's/^/fabscope-server takes /'
  fabscope-server --list-limits | sed 's/=.*/ is a limit/'
  curl --fail --silent --show-error -H "Authorization: Bearer $FABSCOPE_TOKEN" "http://$http/metrics" | grep '^# TYPE'
  sql "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'reporting'"
  for view in runs series metrics; do
    sql "SET timezone = UTC; SELECT json_agg(v ORDER BY v) FROM reporting.$view v" | values_by_key "reporting.$view"
  done
}

# Changes the database: the last facts come from importing the kept files again.
facts() {
  local run
  stored runs
  stored policy
  stored token list
  fabscope rules --format json | jq -r '.rules[] | "rule \(.id)", (select(.muted or .threshold != .defaultThreshold) | "rule \(.id): \(.threshold) \(.muted)")'
  for question in projects tests series changes; do computed "$question"; done
  computed history --metric frame_ms
  for run in $(run_names); do facts_of_run "$run"; done
  facts_of_interface
  for run in $(run_names | grep -v /pruned); do
    fabscope reimport "$run" >/dev/null 2>&1
    fabscope metrics "$run" --format json | jq -r '"metric \(.metrics[].name)"'
  done
  fabscope flush --spool spool >/dev/null 2>&1
  fabscope show kept/spooled --format json | jq -r '"the spool has \(.files[].sha256) \(.labels)"'
}
