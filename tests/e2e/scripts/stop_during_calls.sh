# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

trap release EXIT
launch_server --data-dir data --grpc "$FABSCOPE_SERVER" --http "${HTTP#http://}"
read_addresses "$announcement"
hold projects ACCESS
list_projects --fail >web &
web=$!
fabscope projects >listed &
command=$!
counted 'fabscope_running_calls 2'

kill "$server"
await grep -q stopping log
await says 'is stopping' list_projects --max-time 1
release
for process in "$web" "$command" "$server"; do wait "$process"; done
jq -r '.projects[].name' web
grep -cw p listed
