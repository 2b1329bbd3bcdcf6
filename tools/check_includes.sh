#!/usr/bin/env bash
# Checks that includes point one way. docs/architecture.md has the layers.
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

forbid "base stands alone" 'present/|signatures/|server/|client/' base
forbid "what the server and the CLI share uses only base" 'server/|client/' present signatures
forbid "model uses no other layer" 'server/(?!model/)' server/model
forbid "the catalog uses only model" 'server/(?!model/|catalog/)' server/catalog
for layer in import analysis store; do
  forbid "$layer uses only the catalog and model" "server/(?!model/|catalog/|$layer/)" "server/$layer"
done

families=(aie build chrome gprof xrt)
any_family=$(IFS='|' && echo "${families[*]}")
forbid "the generic import code names no family" "server/import/($any_family)/" \
  server/import/{parse,select,spans} server/import/{import,importer,family,format}.*
for family in "${families[@]}"; do
  forbid "a family uses no other" "server/import/(?!$family/)($any_family)/" "server/import/$family"
done

# Each folder of analysis may use those before it.
allowed=
for question in trace timeline sql functions summary builds path stalls diagram guidance diff history; do
  allowed+=${allowed:+|}$question
  forbid "$question uses only $allowed" "server/analysis/(?!($allowed)/)" "server/analysis/$question"
done

forbid "calls use what they share, and not the reverse" 'server/service/calls/' server/service/*.{h,cc} server/service/{gate,ingest,notices,status}
forbid "service does not know the API layer" 'server/api/' server/service
forbid "api goes through service" 'server/(import|analysis|store)/' server/api
forbid "the server does not use a client or a test" 'client/|tests/' server
forbid "a client reaches the server only through its API" 'server/|tests/|fabscope/stored/' client
forbid "only api includes gRPC" 'grpc|.*\.grpc\.pb\.h' base present signatures server/{model,catalog,import,analysis,store,service}
forbid "only store talks to PostgreSQL" 'pqxx|libpq' base present signatures client server/{model,catalog,import,analysis,service,api}
exit "$broken"
