#!/usr/bin/env bash
# Builds, and makes build/fabscope_VERSION_ARCH.deb.
set -euo pipefail
cd "$(dirname "$0")/../.."

deploy/packages.sh deb
deploy/build.sh
cd build
cpack
