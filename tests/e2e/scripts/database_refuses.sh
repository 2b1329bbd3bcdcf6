# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

launch_team_server
read_addresses "$announcement"
await has_status 200 "$http/readyz"
sql -c 'ALTER DATABASE team ALLOW_CONNECTIONS false' \
  -c "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'team'"
await has_status 503 "$http/readyz"
curl -sf "$http/healthz"
curl -sfI "$http/healthz?from=balancer"
sql -c 'ALTER DATABASE team ALLOW_CONNECTIONS true'
await has_status 200 "$http/readyz"
