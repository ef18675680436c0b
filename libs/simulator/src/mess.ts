import { at, hashText, type Random, seededRandom } from '@linepulse/base';
import { subseed } from './chance.ts';

// Each number is the share of lines, vehicles or trips that have the kind in a messy city. Kinds that stand in one
// group exclude one another. docs/contributing/testing.md says what each does.
const OF_LINES = [
  { slowLine: 0.24, fastLine: 0.24 },
  { spur: 0.25, selfCrossing: 0.25 },
  { noShape: 0.08 },
  { noTimepoints: 0.2 },
  { unevenSpeeds: 1 },
  { trafficLights: 1 },
  { passedStops: 1 },
  { unevenDwell: 1 },
  { unevenDays: 1 },
] as const;

const OF_VEHICLES = [
  { routeOnly: 0.03, olderTripIds: 0.04 },
  { statusLags: 0.25, statusBehind: 0.08 },
  { irregularFixes: 1 },
  { gpsDrift: 1 },
  { wildFixes: 0.3 },
] as const;

const OF_TRIPS = [
  { namedEarly: 0.15, namedLate: 0.12, namedMidLayover: 0.4 },
  { waitsAway: 0.25, creeps: 0.15 },
  { twoVehicles: 0.02, swap: 0.02, parked: 0.02, statusFromAfar: 0.01 },
  { statusSticks: 0.04 },
  { staleUpdates: 0.04, echoedUpdates: 0.04 },
  { detour: 0.03, modified: 0.01, deleted: 0.005, replaced: 0.01, cancellationWithdrawn: 0.01 },
  { added: 0.01, duplicated: 0.01 },
] as const;

type KeysOf<Group> = Group extends unknown ? keyof Group : never;
export type MessKind = KeysOf<(typeof OF_LINES | typeof OF_VEHICLES | typeof OF_TRIPS)[number]>;
export type MessShares = Partial<Record<MessKind, number>>;
export type Mess = readonly MessKind[];

export const REALISTIC_MESS: MessShares = Object.assign({}, ...OF_LINES, ...OF_VEHICLES, ...OF_TRIPS);

/** Each kind draws from a stream of its own, so that switching one leaves the others' details alone. */
export const chanceOf = (seed: number, kind: MessKind): Random => seededRandom(subseed(seed, hashText(kind)));

/** At most one kind of each group, by a number from 0 to 1 for the group. */
function drawer(groups: readonly MessShares[]) {
  const kindsByGroup = groups.map((group) => Object.keys(group) as MessKind[]);
  return (shares: MessShares, draw: (group: number) => number): Mess =>
    kindsByGroup.flatMap((kinds, group) => {
      if (!kinds.some((kind) => shares[kind])) return [];
      let left = draw(group);
      const drawn = kinds.find((kind) => {
        left -= shares[kind] ?? 0;
        return left < 0;
      });
      return drawn ?? [];
    });
}

const [drawForLine, drawForVehicle, drawForTrip] = [drawer(OF_LINES), drawer(OF_VEHICLES), drawer(OF_TRIPS)];
const drawOf = (seed: number, group: number): number => seededRandom(subseed(seed, -2 - group))();

/** Steps of irrational size spread evenly, so that even a small city has its share of each kind. */
const STEPS = [5, 2, 3, 7, 11, 13, 17, 19, 23].map((prime) => (Math.sqrt(prime) + 1) / 2);
const evenly = (seed: number, index: number) => (group: number) => (drawOf(seed, group) + index * at(STEPS, group)) % 1;

export const messOfLine = (shares: MessShares, seed: number, index: number): Mess =>
  drawForLine(shares, evenly(seed, index));

export const messOfVehicle = (shares: MessShares, seed: number, index: number): Mess =>
  drawForVehicle(shares, evenly(subseed(seed, 1), index));

export const messOfTrip = (shares: MessShares, tripSeed: number): Mess =>
  drawForTrip(shares, (group) => drawOf(tripSeed, group));
