#!/usr/bin/env bash
# Checks format, includes, .proto files, scripts, TypeScript and C++, with warnings as errors. Needs buf on PATH,
# and the build that tests/run.sh makes.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy/packages.sh lint

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.cc' '*.h' | xargs -0 clang-format-19 --dry-run --Werror
tools/check_includes.sh
buf lint proto
files 'tests/releases/*/api.binpb' | xargs -0 -r -n 1 buf breaking proto --against
buf format --diff --exit-code proto
files '*.sh' .ci/run deploy/package/{postinst,prerm} | xargs -0 shellcheck
npm --prefix client/web run --silent lint

# Each unit of the build but the generated code and Boost's. Most are several sources in one.
jq -r '.[].file' build/compile_commands.json | grep -vE '/build/proto/|boost_url|\.s$' |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-19 -p build --config-file=.clang-tidy --quiet \
    --header-filter="^$PWD/(base|client|present|server|signatures|tests)/" 2> >(grep -v 'warnings\? generated' >&2)
echo "Lint passed."
