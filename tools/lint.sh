#!/usr/bin/env bash
# The checks that need no build: format, includes, .proto files, scripts, Python and TypeScript, with
# warnings as errors. Needs buf, ruff and mypy (with pandas-stubs) on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy/packages.sh build lint

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.cc' '*.h' | xargs -0 clang-format-19 --dry-run --Werror
tools/check_includes.sh
buf lint proto
files 'tests/releases/*/api.binpb' | xargs -0 -r -n 1 buf breaking proto --against
buf format --diff --exit-code proto
files '*.sh' .ci/run deploy/package/{postinst,prerm} | xargs -0 shellcheck
ruff check --quiet --no-cache
ruff format --quiet --no-cache --check --exclude '*.md'
mypy --cache-dir build/mypy --config-file client/python/pyproject.toml --no-error-summary client/python/fabscope
[[ client/web/node_modules/.package-lock.json -nt client/web/package-lock.json ]] || npm --prefix client/web ci --loglevel=error
npm --prefix client/web run --silent generate
npm --prefix client/web run --silent lint
echo "Lint passed."
