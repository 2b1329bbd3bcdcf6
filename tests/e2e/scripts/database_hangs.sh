# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

postmaster=$(head -1 data/postgres/data/postmaster.pid)
mapfile -t processes < <(echo "$postmaster" && pgrep --parent "$postmaster")
# One of them may have ended by itself.
signal_all() { kill "$1" "${processes[@]}" || true; }
trap 'signal_all -CONT' EXIT
signal_all -STOP
await has_status 503 "$HTTP/readyz"
signal_all -CONT
await has_status 200 "$HTTP/readyz"
fabscope projects
