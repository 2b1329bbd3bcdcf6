#!/usr/bin/env bash
# Restores a release's database and spool under this build, and fails for each of its facts that no
# longer holds before any run is read again. docs/reference/compatibility.md says what they are.
#   tests/releases/check.sh FOLDER
set -euo pipefail
release=$(realpath "$1")
# shellcheck source=tests/releases/facts.sh
source "$(dirname "$0")/facts.sh"

restore_release "$release"
tar -xf "$release/spool.tar.gz"

facts | sort -u >now
xzcat "$release/facts.xz" | comm -23 - now >broken
echo "$(wc -l <broken) of the $(xzcat "$release/facts.xz" | wc -l) facts of $(basename "$release") no longer hold."
cut -c1-300 broken | sed 40q
[[ ! -s broken ]]
