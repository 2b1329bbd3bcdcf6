# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

pg_dump "${postgres_flags[@]}" --format custom postgres >dump
pg_restore "${postgres_flags[@]}" --dbname team --no-owner --single-transaction dump
launch_team_server
read_addresses "$announcement"
FABSCOPE_TOKEN=$(<./admin)
export FABSCOPE_TOKEN
look() {
  fabscope export p/r --output - "$@"
  fabscope metrics p/r "$@"
  fabscope policy --project p "$@"
}
look >original
look --server "$grpc" >restored
cmp original restored
fabscope upload --project p --metric a=1 --server "$grpc"
