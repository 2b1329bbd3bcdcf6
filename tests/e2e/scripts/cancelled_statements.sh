# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

trap release EXIT
hold projects ACCESS
curl -s --json '{}' "$HTTP/fabscope.v1.RunService/ListProjects" &
web=$!
fabscope projects &
command=$!
counted 'fabscope_running_calls 2'
kill "$web" "$command"
counted 'method="ListProjects",outcome="cancelled"} 2'
blocked 0
