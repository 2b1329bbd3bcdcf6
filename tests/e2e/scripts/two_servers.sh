# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

launch_team_server
first=$announcement
launch_team_server
addresses=()
for announced in "$first" "$announcement"; do
  read_addresses "$announced"
  addresses+=("$grpc")
done

clients=()
for name in 1 2 3 4 5; do
  for address in "${addresses[@]}"; do
    fabscope upload "$SAMPLES/frames" --project p --name "same$name" --server "$address" >>same &
    clients+=($!)
    { fabscope upload --metric "port=${address#*:}" --project p --name "other$name" --server "$address" || true; } >>other 2>&1 &
    clients+=($!)
  done
done
wait "${clients[@]}"
echo "$(grep -c ^Stored same) $(grep -c ^Already same) $(grep -c ^Stored other) $(grep -c 'already has a run' other)"
for address in "${addresses[@]}"; do
  fabscope runs --project p --server "$address" --format csv | md5sum
done | uniq | wc -l
