#!/usr/bin/env bash
# Checks that includes point one way: api -> service -> {import, analysis, store} -> model -> base.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

broken=0
# forbid RULE PATTERN PATH...: no file under the paths may have an include that starts with the pattern.
forbid() {
  local rule=$1 pattern=$2 found
  shift 2
  found=$(grep -rnP --include='*.cc' --include='*.h' "^#include [<\"]($pattern)" "$@") || (($? == 1))
  [[ -z $found ]] || { printf '%s:\n%s\n' "$rule" "$found" >&2; broken=1; }
}

forbid "base stands alone" 'server/|client/' base
forbid "model uses only base" 'server/(?!model/)' server/model
for layer in import analysis store; do
  forbid "$layer uses only model" "server/(?!model/|$layer/)" "server/$layer"
done
forbid "service does not know the API layer" 'server/api/' server/service
forbid "api goes through service" 'server/(import|analysis|store)/' server/api
forbid "the server does not use a client or a test" 'client/|tests/' server
forbid "a client reaches the server only through its API" 'server/|tests/|fabscope/stored/' client
forbid "only api includes gRPC" 'grpc|.*\.grpc\.pb\.h' base server/{model,import,analysis,store,service}
forbid "only store talks to PostgreSQL" 'pqxx|libpq' base client server/{model,import,analysis,service,api}
exit "$broken"
