# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token 2>log)
export FABSCOPE_TOKEN
launch_server --data-dir data --grpc "$FABSCOPE_SERVER" --http 127.0.0.1:0
read_addresses "$announcement"
reader=$(fabscope token create --role read --project p 2>/dev/null)
FABSCOPE_TOKEN=$reader fabscope delete p/r 2>/dev/null || fabscope token revoke 2 >/dev/null
FABSCOPE_TOKEN=$reader fabscope projects 2>/dev/null || kill "$server"
wait "$server"
grep -c "${reader#fabscope_}" log || grep ^time= log | grep -v upkeep_done | cut -d' ' -f3-
