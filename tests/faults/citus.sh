#!/usr/bin/env bash
# Starts a Citus coordinator and two workers on loopback, and runs the end-to-end tests on them.
# Arguments go to the test program. Exits with 77 if PostgreSQL has no Citus.
set -euo pipefail
bin=${FABSCOPE_BIN:-$(realpath "$(dirname "$0")/../../build/bin")}
if [[ ! -e $(pg_config --sharedir)/extension/citus.control ]]; then
  echo "Skipped: the extension citus is not installed in this PostgreSQL, and Debian has no package of it."
  exit 77
fi

work=$(mktemp -d)
cd "$work"
owner=()
if ((EUID == 0)); then
  chown postgres .
  owner=(setpriv --reuid postgres --regid postgres --clear-groups)
fi
postgres() { "${owner[@]}" "$(pg_config --bindir)/$1" "${@:2}" >/dev/null; }
trap 'for node in */; do postgres pg_ctl stop -D "$node" -m immediate || true; done; rm -rf "$work"' EXIT

# Citus reaches its nodes only by TCP. Each has a loopback address of its own, so that all can have the
# port that the tests expect in the name of the socket.
network=127.$((RANDOM % 250 + 1)).$((RANDOM % 250))
sql() { psql -Xq -v ON_ERROR_STOP=1 -h "$work/$1" -p 5432 -U fabscope postgres -c "$2" >/dev/null; }
for node in 1 2 3; do
  postgres initdb -D "$node" --username=fabscope --auth=trust --encoding=UTF8 --locale=C --no-sync
  echo "host all fabscope 127.0.0.0/8 trust" >>"$node/pg_hba.conf"
  postgres pg_ctl start -D "$node" -l "$node/log" -o "-k $work/$node -p 5432 -h $network.$node \
    -c shared_preload_libraries=citus -c citus.shard_count=4 -c citus.node_conninfo=sslmode=disable \
    -c citus.local_hostname=$network.$node -c max_connections=200 -c fsync=off"
  sql "$node" "CREATE EXTENSION citus"
done
sql 1 "SELECT citus_set_coordinator_host('$network.1', 5432)"
for node in 2 3; do sql 1 "SELECT citus_add_node('$network.$node', 5432)"; done

# Left out are the tests of the private PostgreSQL itself, and those that make another database.
left_out=(ServerTest.{RunsSurviveKilling,RefusesToStart,UsesATeamsOwn,TheQuickStart}
  OperationsTest.{Probes,TwoServers,ADump,NoErrorShows} AccessTest.NoFlagOrVariable DocsTest)
FABSCOPE_TEST_COORDINATOR=$work/1 "$bin/e2e_tests" --gtest_brief=1 --gtest_filter="-$(printf '%s*:' "${left_out[@]}")" "$@"
