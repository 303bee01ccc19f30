#!/usr/bin/env bash
# Installs what the labs and `npm run test:servers` need, then builds every lab. Safe to run again. For Debian 12.
set -euo pipefail
cd "$(dirname "$0")/.."

debian=(bubblewrap socat zstd kcat activemq postgresql mariadb-server-core mariadb-client-core python3-httpbin)
conda=(
  actionlint=1.7.12
  cosign=3.0.4
  docker-compose=5.5.1
  k6=1.2.3
  minio-server=2025.01.20.14.49.07
  mitmproxy=12.2.1
  mysql=5.7.20
  nodejs=24.16.0
  prometheus=2.34.0
  temporalio-cli=1.7.0
)
tools="${XDG_CACHE_HOME:-$HOME/.cache}/parity-harness/tools"
harness="${HARNESS_BIN:-dist/bin/harness.js}"

fail() {
  printf 'labs:setup: %s\n' "$@" >&2
  exit 1
}

command -v apt-get >/dev/null || fail "This needs Debian's apt-get. Elsewhere, install: ${debian[*]}"
command -v micromamba >/dev/null ||
  fail "micromamba is not on PATH. It is one static file: follow \"Micromamba Installation\" in the Mamba" \
    "documentation, or run \`conda install -c conda-forge micromamba\`. Then run this again."
[ -f "$harness" ] || fail "$harness is not built. Run \`npm ci\` first."

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_debian() {
  local package missing=()
  for package in "${debian[@]}"; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  # A lab's Debian packages are downloaded by name, which needs the lists even when nothing is missing.
  if [ ${#missing[@]} -gt 0 ] || ! apt-cache show ruby-sinatra >/dev/null 2>&1; then as_root apt-get update -qq; fi
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# One at a time: they share a package cache, and micromamba downloads in parallel by itself.
install_conda() {
  local pin prefix
  for pin in "${conda[@]}"; do
    prefix="$tools/${pin%%=*}"
    # A package is linked after all that it depends on, so an install that was cut short is made again.
    if compgen -G "$prefix/conda-meta/${pin/=/-}-*.json" >/dev/null; then continue; fi
    echo "Installing $pin"
    rm -rf "$prefix"
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$prefix" "${pin/=/==}"
  done
}

install_conda &
conda_job=$!
trap 'kill "$conda_job" 2>/dev/null || true' EXIT
install_debian
wait "$conda_job"
trap - EXIT

for manifest in labs/*/lab.json; do
  outcome=$(node "$harness" lab build "$(basename "$(dirname "$manifest")")") || fail "$outcome"
done
echo "Every lab is built. Try \`npx harness lab up forex\`, or \`npm run test:servers\`."
