# shellcheck shell=bash
# shellcheck source=tests/e2e/scripts/tools.sh
source "$SOURCE/tests/e2e/scripts/tools.sh"

psql -Xq "${postgres_flags[@]}" old -f "$SOURCE"/migrations/0001_*.sql \
  -c "INSERT INTO projects (name) VALUES ('early')" -c 'CREATE TABLE migrations AS SELECT 1 AS version'
pg_dump "${postgres_flags[@]}" --format custom old >fabscope.dump
# By the manual's own commands.
ln -s data new-data
HOME=$PWD
eval "$(sed -n '/^psql --host .*new-data/,/fabscope.dump$/p' "$SOURCE/docs/reference/operating.md")"
