# shellcheck shell=bash
# What a release promises, as lines that every later release must print too; it may print more.
releases=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=tests/faults/common.sh
source "$releases/../faults/common.sh"
export LC_ALL=C FABSCOPE_PROJECT=kept FABSCOPE_PUBLIC_URL=https://fabscope.example.com FABSCOPE_NO_RETENTION=1
export FABSCOPE_NO_REFRESH=1

serve() {
  start_server
  export FABSCOPE_SERVER=$grpc
}

# restore_release FOLDER: leaves a server running on its database.
restore_release() {
  serve
  sql 'SET client_min_messages = warning; DROP SCHEMA reporting, public CASCADE; CREATE SCHEMA public'
  pg_restore --host "$work/data/postgres" --port 5432 --username fabscope --dbname postgres --no-owner \
    --single-transaction "$1/database.dump"
  kill "$server" && wait "$server"
  serve
  FABSCOPE_TOKEN=$(<"$1/test-token")
  export FABSCOPE_TOKEN
}

# Reads JSON, and prints a line for each path of keys, with all the values at that path.
values_by_key() {
  jq -r --arg title "$1" '[tostream | select(length == 2 and .[1] != [] and .[1] != {}) | .[0] |= (map(strings) | join("."))] |
    group_by(.[0])[] | "\($title): \(.[0][0]) = \(map(.[1]) | tojson)"'
}
# Whether a run is outdated depends on the release that is asked.
stored() { fabscope "$@" --format json | values_by_key "$*" | sed '/[ .]outdated = /d'; }

# A later release may correct what is computed on demand, so only the answer's keys are promised.
# A run that lacks what the question needs gives no line.
computed() {
  local answer
  answer=$(fabscope "$@" --format json 2>/dev/null) || [[ -n $answer ]] || return 0
  echo "$*: answers"
  jq -r --arg command "$1" '[paths | map(strings) | join(".")] | unique[] | "\($command) has \(.)"' <<<"$answer"
  jq -r --arg command "$1" '.tables[]? | "\($command) has the column \(.id).\(.columns[].id)"' <<<"$answer"
}

run_names() { fabscope runs --format json | jq -r '.runs[].name | sub("^projects/"; "") | sub("/runs"; "")'; }

facts_of_run() {
  local run=$1 clock question source
  for question in show metrics tracks; do stored "$question" "$run"; done
  for question in summary guidance diagram functions timeline stalls stall-list graph plan check builds critical-path what-if; do
    computed "$question" "$run"
  done
  for source in reported trace; do computed summary "$run" --source "$source"; done
  [[ $run != */sliced ]] || computed timeline "$run" --name clFlush
  computed functions "$run" --calls
  computed diff "$run" "$run"
  computed pairs "$run" "$run"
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

# The flags in a command's help, with the values and variables that they take.
flags_of() {
  echo "$* exists"
  "$@" --help | awk -v command="$*" '
    match($0, /^  (-[a-z],)?--[a-z-]+/) {
      flag = substr($0, 1, RLENGTH)
      sub(/^  (-[a-z],)?/, "", flag)
      print command, "takes", flag
      if (match($0, /[ :]\{[^}]*/))
        for (n = split(substr($0, RSTART + 2, RLENGTH - 2), values, ","); n > 0; --n) print command, "takes", flag, values[n]
      if (match($0, /Env:[A-Z_]+/)) print command, "reads", substr($0, RSTART + 4, RLENGTH - 4)
    }'
}

facts_of_interface() {
  local commands command words table view
  commands=$(fabscope --completion | grep -oP '^ +/\K[a-z/-]+(?=\) command=)')
  for command in $commands; do
    IFS=/ read -ra words <<<"$command"
    flags_of fabscope "${words[@]}"
  done
  flags_of fabscope
  flags_of fabscope-server
  flags_of fabscope-server create-admin-token
  for table in spans transfers enqueues counters tracks dependencies metrics; do
    fabscope sql kept/fir "SELECT * FROM $table LIMIT 1" --format json |
      jq -r --arg table "$table" '"sql has the column \($table).\(.table.columns[].id)"'
  done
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
  stored runs --deleted
  stored webhook list
  stored policy
  stored token list
  fabscope rules --format json | jq -r '.rules[] | "rule \(.id)", (select(.muted or .threshold != .defaultThreshold) | "rule \(.id): \(.threshold) \(.muted)")'
  for question in projects tests series status refresh-status; do computed "$question"; done
  computed table --metric frame_ms --pareto
  computed changes --all
  computed history --metric frame_ms
  for run in $(run_names); do facts_of_run "$run"; done
  facts_of_interface
  for run in $(run_names | grep -v /pruned); do
    fabscope reimport "$run" >/dev/null 2>said || { cat said >&2; return 1; }
    fabscope metrics "$run" --format json | jq -r '"metric \(.metrics[].name)"'
  done
  fabscope flush --spool spool >/dev/null
  fabscope show kept/spooled --format json | jq -r '"the spool has \(.files[].sha256) \(.labels)"'
}
