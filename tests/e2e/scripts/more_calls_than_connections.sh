# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

trap release EXIT
hold uploads
clients=()
for n in {1..12}; do
  fabscope upload "$SAMPLES/frames" --project p --name "r$n" --retries 0 >/dev/null &
  clients+=($!)
done
counted 'fabscope_running_calls 12'
blocked 5
release
for client in "${clients[@]}"; do wait "$client"; done
sql -c 'SELECT count(*) FROM runs'
