#!/usr/bin/env bash
# Installs the packed package in an empty folder, and has it turn two snapshots into a delay window.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cd "$(dirname "$0")/.."
npm pack --silent --pack-destination "$folder"
cd "$folder"
npm install --prefix . --silent --no-audit --prefer-offline ./linepulse-*.tgz

mkdir recording
for time in 1767600000 1767600020; do
  cat >"recording/$time.json" <<JSON
{"header": {"gtfsRealtimeVersion": "2.0", "timestamp": $time},
 "entity": [{"id": "1", "tripUpdate": {"trip": {"tripId": "t1", "routeId": "r7"},
   "stopTimeUpdate": [{"stopId": "s3", "arrival": {"delay": 95, "time": $((time + 60))}}]}}]}
JSON
done

node_modules/.bin/linepulse --version
node_modules/.bin/linepulse replay recording --print windows >windows
grep '"id":"r7"' windows | grep '"mean":95' || { echo 'The installed package gave no window for line r7.' >&2; exit 1; }
