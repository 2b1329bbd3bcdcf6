# shellcheck shell=bash
# shellcheck disable=SC2153 # harness.h says which variables the scripts are given.
# What the scripts of the end-to-end tests share.

sql() { psql -XAtq -h "$PWD/data/postgres" -p 5432 -U fabscope postgres "$@"; }
# shellcheck disable=SC2034 # The scripts use it.
postgres_flags=(--host "$PWD/data/postgres" --port 5432 --username fabscope)

# await COMMAND...: until it succeeds.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "waited in vain for: $*" >&2; return 1; }
    sleep 0.1
  done
}

# says TEXT COMMAND...
says() { [[ $("${@:2}") == *"$1"* ]]; }
has_status() { [[ $(curl -s -o body -w '%{http_code}' "$2") == "$1" ]]; }
counted() { await says "$1" curl -s "$HTTP/metrics"; }
blocked() { await says t sql -c "SELECT count(*) = $1 FROM pg_locks WHERE NOT granted"; }
is_anyone_blocked() { says t sql -c "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted"; }
list_projects() { curl -s --json '{}' "$@" "$HTTP/fabscope.v1.RunService/ListProjects"; }

# `hold TABLE` keeps writers from it until `release`, and `hold TABLE ACCESS` readers too.
hold() {
  rm -f go locked
  sql -c "BEGIN; LOCK $1 IN ${2:-} EXCLUSIVE MODE" \
    -c '\! touch locked; timeout 100 sh -c "until [ -e go ]; do sleep 0.1; done"' -c COMMIT >psql.log 2>&1 &
  await test -e locked
}
release() { touch go; }

# launch_server FLAG...: sets `server` and `announcement`. `read_addresses "$announcement"` waits for it.
servers=()
launch_server() {
  # shellcheck disable=SC2034 # The scripts use it.
  exec {announcement}< <(exec fabscope-server "$@" 2>>log)
  server=$!
  servers+=("$server")
}
launch_team_server() {
  launch_server --grpc 127.0.0.1:0 --http 127.0.0.1:0 \
    --database "postgresql://fabscope@:5432/team?host=$PWD/data/postgres"
  trap 'kill "${servers[@]}"; wait "${servers[@]}"' EXIT
}
read_addresses() {
  read -r -u "$1" _ grpc http
  grpc=${grpc#grpc=}
  http=http://${http#http=}
}
