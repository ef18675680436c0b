#!/usr/bin/env bash
# Installs the package in an empty folder, and has `up --feed` turn a feed into a delay window and serve the web app.
# It packs this checkout, or installs what is given instead, such as git+file:///path/to/clone.
set -euo pipefail
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$folder"' EXIT

fail() {
  cat ./*.log >&2 || true
  echo "$1" >&2
  exit 1
}

eventually() {
  for _ in $(seq 240); do "$@" && return; sleep 1; done
  fail "This never succeeded: $*"
}

cd "$(dirname "$0")/.."
source=${1:-$folder/$(npm pack --silent --pack-destination "$folder")}
cd "$folder"
npm install --global --prefix "$folder" --loglevel=error --no-audit --prefer-offline "$source"

package=lib/node_modules/linepulse
strays=$(find $package -path $package/node_modules -prune -o \( -name '*.map' -o -name '*.ts' ! -name '*.d.ts' -o -name '*.test.*' \) -print)
[ -z "$strays" ] || fail "The package holds sources, tests or source maps: $strays"
if grep -rlE "[\"']@linepulse/" $package/dist $package/package.json; then fail 'These name a private workspace.'; fi

linepulse=bin/linepulse
$linepulse --version
$linepulse simulate >city.log 2>&1 &
eventually grep -qs gtfs.zip city.log
env -u REDIS_URL -u DATABASE_URL \
  $linepulse up --port 0 --feed "$(grep trip-updates city.log)" --gtfs "$(grep gtfs.zip city.log)" >up.log 2>&1 &
eventually grep -qs 'is running at' up.log
url=$(sed -n 's/.*is running at //p' up.log)

get() { curl --silent --fail --noproxy '*' "$url$1"; }
has_window() { [[ $(get '/api/v1/networks/default/windows?dimension=line') == *'"p90":'* ]]; }
eventually has_window
script=$(get / | grep -om1 '/assets/[^"]*\.js') || fail 'The web app is not served.'
get "$script" >/dev/null || fail "$script is not served."
echo 'The installed package gives a delay window and serves the web app.'
