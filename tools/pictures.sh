#!/usr/bin/env bash
# Takes the pictures in docs/images again, from the synthetic samples. Needs the build of tests/run.sh.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
export FABSCOPE_BIN=${FABSCOPE_BIN:-$root/build/bin}
# shellcheck source=tests/faults/common.sh
source "$root/tests/faults/common.sh"

start_server
export FABSCOPE_SERVER=$grpc
# store SAMPLE PROJECT TEST NAME OPTION...
store() { fabscope upload "$root/deploy/samples/$1" --project "$2" --test "$3" --name "$4" "${@:5}" >/dev/null; }
store fir-synthetic demo fir fir --commit ''
store hang-synthetic demo hang hang --commit ''
store fir-build-before-synthetic builds fir-build before --commit b1 --branch main
store fir-build-synthetic builds fir-build after --commit b2 --branch wider-sum
"$root/deploy/samples/nightly.sh" synthetic

FABSCOPE_SUITE=pictures FABSCOPE_WEB=http://$http npm --prefix "$root/client/web" run --silent test
