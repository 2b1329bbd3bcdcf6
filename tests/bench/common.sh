# What the benchmarks share: a server in a folder of its own, and a way to time commands.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
deploy/packages.sh bench
export PATH=$PWD/build/bin:$PATH FABSCOPE_PROJECT=bench
work=$(mktemp -d)
cd "$work"

exec {announcement}< <(exec fabscope-server --data-dir data --grpc 127.0.0.1:0 --http 127.0.0.1:0 2>server.log)
server=$!
# Further servers that a benchmark starts.
others=()
trap 'kill "$server" "${others[@]}"; wait "$server" "${others[@]}"; rm -rf "$work"' EXIT
# shellcheck disable=SC2034 # A benchmark may use the HTTP address.
read -r -u "$announcement" _ grpc http
export FABSCOPE_SERVER=${grpc#grpc=}

# medians ROUNDS COMMAND...: seconds for each. They take turns, so that a slow spell hits all alike.
medians() {
  local rounds=$1 round
  shift
  for ((round = 0; round <= rounds; ++round)); do
    hyperfine --style none --runs 1 --export-json round.json "$@"
    ((round == 0)) || jq -c '[.results[].mean]' round.json
  done | jq -rs 'transpose | map(sort | .[length / 2 | floor]) | @tsv'
}
