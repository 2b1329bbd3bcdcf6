#!/usr/bin/env bash
# Installs the Debian 12 packages of the given groups that are missing.
#   deploy/packages.sh build [test] [sanitize] [lint] [bench] [cross] [deb]
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config postgresql-15 grpc-proto protobuf-compiler
    protobuf-compiler-grpc libabsl-dev libarchive-dev libboost1.81-dev libcli11-dev libdw-dev
    libcurl4-openssl-dev libsqlite3-dev
    libelf-dev libfmt-dev libgrpc++-dev libiberty-dev libpq-dev libpqxx-dev
    libprotobuf-dev libpugixml-dev libre2-dev libsimdjson-dev libspdlog-dev libssl-dev libzstd-dev
    zlib1g-dev prometheus-cpp-dev libbz2-dev liblzma-dev nettle-dev libxxhash-dev"
  [test]="libgmock-dev libgtest-dev libxrt-dev libxrt-utils uuid-dev binutils-multiarch bsdutils chromium curl
    firefox-esr git graphviz jq libc-ares2 libevent-2.1-7 openssl procps python3-pandas python3-pip python3-setuptools python3-venv
    python3-wheel socat xz-utils zip zstd"
  [cross]="qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross gcc-aarch64-linux-gnu
    libc6-dev-arm64-cross gcc-powerpc-linux-gnu libc6-dev-powerpc-cross"
  [deb]="dpkg-dev file"
  [sanitize]="clang-19 libclang-rt-19-dev llvm-19"
  [lint]="clang-format-19 clang-tidy-19 git shellcheck"
  [bench]="binutils-multiarch chromium curl gtkwave hyperfine jq sqlite3 time"
)

# Debian's npm cannot be installed beside a Node.js from elsewhere, which brings its own.
command -v npm >/dev/null || groups[build]+=" ca-certificates nodejs npm"

missing=()
for group in "$@"; do
  for package in ${groups[$group]:?is not one of ${!groups[*]}}; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
