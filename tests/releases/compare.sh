#!/usr/bin/env bash
# Shows how this build's answers on real runs differ from those of another release's programs. Fields
# that only this build has do not count. Exits with 1 if anything differs.
#   tests/releases/compare.sh OTHER_BIN_FOLDER RUN_FOLDER...
set -euo pipefail
other=$(realpath "$1")
mapfile -t folders < <(realpath "${@:2}")
# shellcheck source=tests/faults/common.sh
source "$(dirname "$0")/../faults/common.sh"
export FABSCOPE_PROJECT=c FABSCOPE_PUBLIC_URL=http://fabscope.example.com

# A refusal is an answer too.
record() {
  local name=${*//\//}
  fabscope "$@" --format json >"answers/${name// /_}" 2>said || (($? == 1)) || jq -Rs '{refusal: .}' said >"answers/${name// /_}"
}

# Runs of one design have the same first two words, and are compared with one another.
ask_everything() {
  local folder name test previous='' previous_test='' question source
  mkdir answers
  start_server
  export FABSCOPE_SERVER=$grpc
  for folder in "${folders[@]}"; do
    name=$(basename "$(dirname "$folder")")-${folder##*/}
    test=$(cut -d- -f1-3 <<<"$name")
    fabscope upload "$folder" --name "$name" --test "$test" --commit "$name" --branch main >/dev/null 2>&1 || continue
    for question in show summary metrics guidance stalls plan diagram functions check; do record "$question" "$name"; done
    for source in reported trace; do
      record summary "$name" --source $source
      record metrics "$name" --source $source
    done
    [[ -z $previous ]] || record diff "$previous" "$name"
    [[ $test != "$previous_test" ]] || record check "$name" --baseline "c/$previous"
    previous=$name previous_test=$test
  done
  record changes --all
  kill "$server" && wait "$server"
  rm -r data
  mv answers "$1"
}

PATH=$other:$PATH ask_everything theirs
ask_everything ours

differing=0
for file in theirs/*; do
  ours=ours/${file#theirs/}
  [[ -e $ours ]] || echo '{}' >"$ours"
  jq -S 'del(.createTime)' "$file" >expected
  jq -S --slurpfile theirs expected '
    def only($model): if type == "object" and ($model | type) == "object"
      then with_entries(.key as $key | select($model | has($key)) | .value |= only($model[$key]))
      elif type == "array" and ($model | type) == "array" then [keys[] as $i | .[$i] | only($model[$i])]
      else . end;
    only($theirs[0])' "$ours" >actual
  diff -u --label "$file" --label "$ours" expected actual || ((++differing))
done
echo "$differing of $(find theirs -type f | wc -l) answers differ."
((differing == 0))
