#!/usr/bin/env bash
# Installs, builds, starts a server, uploads the samples or the given runs, prints a summary, and
# serves until Ctrl-C.
#   deploy/quickstart.sh [RUN_DIR...]
# FABSCOPE_DATA_DIR, FABSCOPE_GRPC and FABSCOPE_HTTP change where the data lives and is served.
# FABSCOPE_BIN names a folder of programs that are built already.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
data_dir=${FABSCOPE_DATA_DIR:-$root/fabscope-data}
bin=${FABSCOPE_BIN:-$root/build/bin}

# Samples do not belong in a team's database.
unset FABSCOPE_DATABASE FABSCOPE_SPOOL FABSCOPE_PUBLIC_URL FABSCOPE_TLS_CERT FABSCOPE_TLS_KEY

project=quickstart
runs=("$@")
if (($# == 0)); then
  project=samples
  runs=("$root"/deploy/samples/{fir-synthetic,fir-build-synthetic,firmware,hang-synthetic,frames})
fi
for run in "${runs[@]}"; do
  [[ -e $run ]] || { echo "$run does not exist. Usage: $0 [RUN_DIR...]" >&2; exit 2; }
done

[[ -n ${FABSCOPE_BIN:-} ]] || "$root/deploy/build.sh"

exec {announcement}< <(exec "$bin/fabscope-server" --data-dir "$data_dir" \
  --grpc "${FABSCOPE_GRPC:-127.0.0.1:7410}" --http "${FABSCOPE_HTTP:-127.0.0.1:7411}")
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"' EXIT
trap 'exit 0' INT TERM
# Without this line, the server has said why it could not start.
read -r -u "$announcement" ready || exit 2
echo "$ready"
[[ $ready =~ grpc=([^ ]+)\ http=([^ ]+) ]]
export FABSCOPE_SERVER=${BASH_REMATCH[1]}
web=http://${BASH_REMATCH[2]}

last=
for run in "${runs[@]}"; do
  echo
  test=$(basename "$(realpath "$run")")
  # The docs call the samples by their names. Your own runs may change, so they get new names.
  name=()
  (($# > 0)) || name=(--name "$test")
  if stored=$("$bin/fabscope" upload "$run" --project "$project" --commit '' --test "$test" "${name[@]}"); then
    echo "$stored"
    last=${stored%%$'\n'*}
  fi
done
if [[ -n $last ]]; then
  echo
  "$bin/fabscope" summary "$last"
fi
if (($# == 0)); then
  FABSCOPE_BIN=$bin "$root/deploy/samples/nightly.sh" synthetic 2>/dev/null
  echo
  "$bin/fabscope" status --project synthetic
fi

cat <<END

Serving at $web until Ctrl-C, with the data in $data_dir. In another terminal:
  export PATH="$bin:\$PATH" FABSCOPE_SERVER=$FABSCOPE_SERVER
  fabscope runs --project $project
  fabscope upload YOUR_RUN_FOLDER --project mine
END
wait "$server"
