#!/usr/bin/env bash
# Restores a release's database and spool under this build, and fails for each of its facts that no
# longer holds. docs/compatibility.md says what they are.
#   tests/releases/check.sh FOLDER
set -euo pipefail
release=$(realpath "$1")
# shellcheck source=tests/releases/facts.sh
source "$(dirname "$0")/facts.sh"

serve
sql 'SET client_min_messages = warning; DROP SCHEMA reporting, public CASCADE; CREATE SCHEMA public'
pg_restore --host "$work/data/postgres" --port 5432 --username fabscope --dbname postgres --no-owner \
  --single-transaction "$release/database.dump"
kill "$server" && wait "$server"
serve
tar -xf "$release/spool.tar.gz"
FABSCOPE_TOKEN=$(<"$release/test-token")
export FABSCOPE_TOKEN

facts | sort -u >now
xzcat "$release/facts.xz" | comm -23 - now >broken
echo "$(wc -l <broken) of the $(xzcat "$release/facts.xz" | wc -l) facts of $(basename "$release") no longer hold."
cut -c1-300 broken | sed 40q
[[ ! -s broken ]]
