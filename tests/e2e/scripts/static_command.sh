# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

cp -r "$SAMPLES/frames" run
xz run/summary.csv
zip -qr run.zip run
./farm upload run.zip --project p --name r --server "localhost:${FABSCOPE_SERVER#*:}"
expect_same() {
  ./farm "$@" >static
  fabscope "$@" >dynamic
  cmp static dynamic
}
expect_same --version
expect_same --completion
expect_same summary p/r
expect_same metrics p/r --format json
