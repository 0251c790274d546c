#!/bin/sh
# Installs the Debian packages that the build needs, and any given as arguments, if they are missing.
set -eu

packages="ca-certificates cmake g++ ninja-build python3-dev python3-venv
  libarchive-dev libcli11-dev libeigen3-dev libfmt-dev libgmock-dev libgtest-dev libhwy-dev
  libtbb-dev libuchardet-dev libutf8proc-dev nlohmann-json3-dev zlib1g-dev $*"

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. It needs a C++20 compiler, CMake 3.25, Ninja and Python 3.11;"
  echo "CMake downloads the libraries that it does not find."
  exit 0
fi

missing=""
for package in $packages; do
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
    grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
  echo "Installing:$missing"
  as_root=""
elif command -v sudo >/dev/null; then
  echo "Installing with sudo, which may ask for your password:$missing"
  as_root=sudo
else
  echo "Packages are missing and there is no sudo. As root, run:" >&2
  echo "  apt-get update && apt-get install$missing" >&2
  exit 1
fi

case "$missing" in *:arm64*) $as_root dpkg --add-architecture arm64 ;; esac
# One unreachable source fails the update, yet the install may well succeed.
$as_root apt-get update || true
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
