import { at, InputError, type Random, range, seededRandom } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { between, subseed } from '../chance.ts';
import { createDistricts, type DistrictMap, drawDistricts } from '../geography/districts.ts';
import { createLand } from '../geography/land.ts';
import { stationNamer } from '../geography/names.ts';
import { distance, type Point } from '../geography/plane.ts';
import { type Mess, messOfLine } from '../mess.ts';
import type { CityOptions, Slowdown } from '../options.ts';
import { extraBusLine, LINE_PLANS, type LinePlan } from './line-plans.ts';
import { MODES, type Mode } from './modes.ts';
import { buildPattern, type Pattern } from './patterns.ts';
import { type Station, Stations } from './stations.ts';
import { Streets } from './streets.ts';
import { withWinding } from './windings.ts';

export interface Line {
  id: string;
  name: string;
  longName: string;
  mode: Mode;
  color: string;
  byFrequency: boolean;
  /** What a vehicle runs in turn: out and back, or one loop. */
  patterns: Pattern[];
  fleet: number;
  /** Whole minutes, as HFP names a journey by its starting minute. */
  headwaySeconds: number;
  /** The share by which it always runs slower than the timetable allows; negative where the timetable is slack. */
  drag: number;
  mess: Mess;
  slowdowns: Slowdown[];
}

export interface Network {
  lines: Line[];
  stations: Station[];
  districts: DistrictMap;
}

const STIFFNESS = { street: 8, railway: 200 };
const MAX_FLEET = 60;
const MIN_LAYOVER_SECONDS = 4 * MINUTE;

/** The crossings at which a line stops. */
function stopsOf({ mode, via }: LinePlan, streets: Streets): Point[] {
  if (mode === MODES.ferry) return via;
  let blocks = 0;
  return streets
    .route(via, mode.followsStreets ? STIFFNESS.street : STIFFNESS.railway)
    .filter((crossing, index, path) => {
      const isVia = (point?: Point) => point !== undefined && via.some((other) => distance(other, point) === 0);
      const isDue = ++blocks >= mode.blocksBetweenStops && (mode.followsStreets || !isVia(path[index + 1]));
      if (!isVia(crossing) && !isDue) return false;
      blocks = 0;
      return true;
    });
}

/** Even, so that every other vehicle can rest and leave an even headway. Rounding errors do not add up. */
function shareOutFleets(plans: LinePlan[], vehicles: number): number[] {
  const total = plans.reduce((sum, { mode }) => sum + mode.fleetWeight, 0);
  let owed = 0;
  return plans.map(({ mode }) => {
    owed += (vehicles * mode.fleetWeight) / total;
    const fleet = Math.min(MAX_FLEET, 2 * Math.max(1, Math.round(owed / 2)));
    owed -= fleet;
    return fleet;
  });
}

/** Planners know which lines run late, and lengthen their layovers by a share of the trip. */
const recoveryShare = (mess: Mess): number =>
  (mess.includes('trafficLights') ? 0.1 : 0) + (mess.includes('slowLine') ? 0.15 : 0);

function describeLine(plan: LinePlan, index: number, patterns: Pattern[], fleet: number, mess: Mess, random: Random) {
  const roundSeconds = patterns.reduce(
    (sum, { durationSeconds }) => sum + durationSeconds * (1 + recoveryShare(mess)) + MIN_LAYOVER_SECONDS,
    0,
  );
  const ends = patterns.map(({ headsign }) => headsign).reverse();
  return {
    id: `${1001 + index}`,
    name: plan.name,
    longName: ends.length === 1 ? 'City Circle' : ends.join(' – '),
    mode: plan.mode,
    color: plan.color,
    byFrequency: plan.byFrequency ?? false,
    patterns,
    fleet,
    mess,
    headwaySeconds: MINUTE * Math.ceil(roundSeconds / fleet / MINUTE),
    drag: plan.mode.exposure * (index % 5 === 1 ? between(random, 0.13, 0.2) : between(random, -0.07, 0.07)),
  };
}

function checkSlowdowns(slowdowns: Slowdown[], plans: LinePlan[]): void {
  const names = plans.map(({ name }) => name);
  const lost = slowdowns.find(({ line }) => !names.includes(line));
  if (lost)
    throw new InputError('bad-slowdown', `The city has no line ${lost.line}.`, `Give one of ${names.join(', ')}.`);
}

export function buildNetwork(options: CityOptions): Network {
  const { seed, lines: lineCount, vehicles, stopsPerTrip, slowdowns } = options;
  const random = seededRandom(seed);
  const land = createLand(random, Math.max(1, Math.sqrt(lineCount / LINE_PLANS.length)));
  const districts = createDistricts(random, land);
  const districtMap = drawDistricts(random, land, districts);
  const stations = new Stations(land, districts, stationNamer(random));
  const streets = new Streets(random, land);

  const plans = range(lineCount).map((index) => (stopsPerTrip === null && LINE_PLANS[index]) || extraBusLine(index));
  checkSlowdowns(slowdowns, plans);
  const fleets = shareOutFleets(plans, vehicles);
  const lines = plans.map((plan, index) => {
    const direct =
      plan.via.length > 0
        ? stopsOf(plan, streets)
        : streets.wander(stopsPerTrip ?? Math.round(between(random, 16, 28)));
    const drawn = messOfLine(options.mess, seed, index);
    const mayWind = plan.mode.followsStreets && stopsPerTrip === null;
    const out = mayWind ? withWinding(direct, drawn, subseed(seed, index), land) : direct;
    const mess = drawn.filter((kind) => out !== direct || (kind !== 'spur' && kind !== 'selfCrossing'));
    const isLoop = distance(at(out, 0), at(out, out.length - 1)) === 0;
    const patterns = (isLoop ? [out] : [out, out.toReversed()]).map((crossings, direction) =>
      buildPattern(crossings, direction, plan.mode, { land, stations }, !mess.includes('noTimepoints')),
    );
    const line = describeLine(plan, index, patterns, at(fleets, index), mess, random);
    return { ...line, slowdowns: slowdowns.filter((slowdown) => slowdown.line === plan.name) };
  });
  return { lines, stations: stations.all(), districts: districtMap };
}
