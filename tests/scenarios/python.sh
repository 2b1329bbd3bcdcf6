#!/usr/bin/env bash
# The Python client, installed outside the checkout. pandas and the build tools are Debian's.
# shellcheck source=tests/scenarios/common.sh
source "$(dirname "$0")/common.sh"
package=$scenarios/../../client/python
export PYTHON=$work/environment/bin/python PYTHONDONTWRITEBYTECODE=1
unset GITHUB_ACTIONS GITLAB_CI JENKINS_URL

pip() { "$PYTHON" -m pip --quiet --no-cache-dir "$1" --no-index --no-build-isolation --no-deps "${@:2}"; }

# Building leaves files beside the sources, so it takes a copy.
prepare() {
  /usr/bin/python3 -m venv --system-site-packages --without-pip environment
  mkdir -p repository/client
  cp -r "$package" repository/client
  serve
  export FABSCOPE_URL=http://$http
}

test_TheWheelOfThePythonClientPassesItsTests() {
  prepare
  pip wheel --wheel-dir wheels repository/client/python
  rm -r repository
  pip install wheels/fabscope-*-py3-none-any.whl
  [[ -f $(echo environment/lib/*/site-packages/fabscope/py.typed) ]] || fail "the wheel is not marked as typed"
  "$PYTHON" "$package/tests/test_client.py"
}

test_ThePythonClientInstallsFromGitAndUploadsWithoutPandas() {
  prepare
  git -C repository init --quiet
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@example.com commit --quiet --message 'The client'
  pip install "git+file://$work/repository#subdirectory=client/python"
  rm -rf repository
  "$PYTHON" - "$samples/frames" >answer <<'END'
import sys, fabscope
run = fabscope.Client().upload(sys.argv[1], project="p")
print("pandas" in sys.modules, fabscope.Client().sql(run, "SELECT count(*) AS n FROM spans")["n"][0])
END
  expect_equal "$(cat answer)" "False $(fabscope show latest --format json | jq -r .spanCount)"
}

"test_$1"
