#!/usr/bin/env bash
# Installs the package in an empty folder, and runs `import`, `report`, `sql` and `up` there.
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
mkdir "$folder/archive"
FOLDER=$folder node --import tsx --input-type=module <<'END'
import { writeFileSync } from 'node:fs';
import { createCity } from '@linepulse/simulator';

const city = createCity({ lines: 2, vehicles: 6 });
process.chdir(process.env.FOLDER);
writeFileSync('gtfs.zip', city.timetableZip(2026));
for (let minute = 0; minute < 20; minute++) {
  writeFileSync(`archive/${minute}.pb`, city.tripUpdates(Date.UTC(2026, 0, 5, 8, minute) / 1000));
}
END
cd "$folder"
unset REDIS_URL DATABASE_URL
npm install --global --prefix "$folder" --loglevel=error --no-audit --prefer-offline "$source"

package=lib/node_modules/linepulse
strays=$(find $package -path $package/node_modules -prune -o \( -name '*.map' -o -name '*.ts' ! -name '*.d.ts' -o -name '*.test.*' \) -print)
[ -z "$strays" ] || fail "The package holds sources, tests or source maps: $strays"
if grep -rlE "[\"']@linepulse/" $package/dist $package/package.json; then fail 'These name a private workspace.'; fi

linepulse=bin/linepulse
$linepulse --version
$linepulse import archive --gtfs gtfs.zip --data-dir imported
[[ $($linepulse report --data-dir imported --json) == *'"status":"measured"'* ]] || fail '`report` measures nothing.'
visits=$($linepulse sql 'SELECT count(*) > 10 AS many FROM stop_visits' --data-dir imported --json)
[ "$visits" = '{"many":true}' ] || fail "\`sql\` finds too few visits: $visits"

$linepulse simulate >city.log 2>&1 &
eventually grep -qs gtfs.zip city.log
LINEPULSE_TOKEN=package-check \
  $linepulse up --port 0 --feed "$(grep trip-updates city.log)" --gtfs "$(grep gtfs.zip city.log)" >up.log 2>&1 &
eventually grep -qs 'is running at' up.log
url=$(sed -n 's/.*is running at //p' up.log)

get() { curl --silent --fail --noproxy '*' --header 'authorization: Bearer package-check' "$url$1"; }
has_window() { [[ $(get '/api/v1/networks/default/windows?dimension=line') == *'"p90":'* ]]; }
eventually has_window
script=$(get / | grep -om1 '/assets/[^"]*\.js') || fail 'The web app is not served.'
for path in "$script" /admin/queues /admin/queues/api/queues /api/docs/; do
  get "$path" >/dev/null || fail "$path is not served."
done
echo 'The installed package imports, reports, answers SQL, gives a delay window and serves its pages.'
