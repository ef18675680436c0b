import { Records } from '@linepulse/base';
import type { Diff, DifferState } from '@linepulse/diff';
import { metresBetween } from '@linepulse/geo';
import { type FeedReview, floorTo, HOUR, MINUTE, type PackedSnapshot, toSeconds, type Vehicle } from '@linepulse/model';
import { addTally, type Measure, newQualityHour, note, noteFindings, type QualityHour } from './tally.ts';

export const SPEEDS_IN_KMH = 'speeds-in-kmh';
const OPEN_HOUR = 'open';
// Longer than this, a vehicle was off duty rather than slow to report.
const MAX_POSITION_INTERVAL_SECONDS = 10 * MINUTE;
const IMPOSSIBLE = new Set(['null-island', 'latitude-out-of-range', 'position-out-of-range', 'future-position']);

export const newQualityState = () => ({ quality: new Records<QualityHour>() });
export type QualityState = ReturnType<typeof newQualityState>;

export type Received = { receivedAtMs: number; review?: FeedReview } & (
  | { snapshot: PackedSnapshot }
  | { type: string }
);

/**
 * Adds a message to its feed's open hour. Call it before the diff, as it compares with what was last published.
 *
 * @returns the hour that the message closed, if it did
 */
export function measureQuality(
  { quality }: QualityState,
  published: DifferState,
  received: Received,
): QualityHour | null {
  const { receivedAtMs, review } = received;
  const time = 'snapshot' in received ? received.snapshot.time : toSeconds(receivedAtMs);
  const before = quality.get(OPEN_HOUR);
  const hour = before && time < before.start + HOUR ? before : newQualityHour(floorTo(time, HOUR));
  hour.messages++;
  if (review) {
    noteFindings(hour, review.findings);
    if (review.matchedShare !== null) note(hour, 'matchedShare', review.matchedShare);
    if (review.plannedShare !== null) note(hour, 'plannedShare', review.plannedShare);
  }
  if ('snapshot' in received) {
    const lastTime = published.counters.get('time');
    if (lastTime !== undefined && time > lastTime) note(hour, 'interval', time - lastTime);
    note(hour, 'age', Math.max(0, toSeconds(receivedAtMs) - time));
    measureSnapshot(hour, published, received.snapshot);
  }
  quality.set(OPEN_HOUR, hour);
  return before && before !== hour ? before : null;
}

/** Takes the open hour away, when the feed ends. */
export function closeQuality({ quality }: QualityState): QualityHour | null {
  const hour = quality.get(OPEN_HOUR) ?? null;
  quality.delete(OPEN_HOUR);
  return hour;
}

function noteShare(hour: QualityHour, measure: Measure, faulty: number, all: number): void {
  note(hour, measure, 1, faulty);
  note(hour, measure, 0, all - faulty);
}

/**
 * Adds to the open hour what the diff has found, which saves unpacking a message twice.
 *
 * @param published the differ's tables, if the message was a snapshot
 */
export function measureDiffs({ quality }: QualityState, published: DifferState | null, diffs: Diff[]): void {
  const hour = quality.get(OPEN_HOUR);
  if (!hour) return;
  for (const { tripCounts, findings } of published ? diffs : []) {
    noteShare(hour, 'implausibleTrip', tripCounts.implausible, tripCounts.all);
    noteFindings(hour, findings);
  }
  for (const { positionAges } of diffs) {
    if (positionAges.count > 0) addTally(hour, 'positionAge', positionAges.count, positionAges.sum, positionAges.max);
  }
  quality.touch(OPEN_HOUR);
}

function measureSnapshot(hour: QualityHour, state: DifferState, { time, vehicles, rejects }: PackedSnapshot): void {
  hour.snapshots++;
  const stale = rejects.filter(({ reason }) => reason === 'stale-position').length;
  const impossible = rejects.filter(({ reason }) => IMPOSSIBLE.has(reason)).length;
  noteShare(hour, 'stalePosition', stale, vehicles.length + stale + impossible);
  noteShare(hour, 'impossiblePosition', impossible, vehicles.length + stale + impossible);

  const overstated: string[] = [];
  let compared = 0;
  for (const vehicle of vehicles) {
    const known = state.vehicle.get(vehicle.key);
    if (vehicle.time !== null) note(hour, 'positionAge', Math.max(0, time - vehicle.time));
    if (!known) continue;
    const seconds = (vehicle.time ?? time) - (known.value.time ?? known.publishedAt);
    if (seconds <= 0 || seconds > MAX_POSITION_INTERVAL_SECONDS) continue;
    if (vehicle.time !== null) note(hour, 'positionInterval', seconds);
    const speeds = speedsOf(known.value, vehicle, seconds);
    if (!speeds) continue;
    compared++;
    // In km/h a speed is 3.6 times too high. Bends make the straight line between two fixes a little short.
    if (speeds.sent > 2.5 * speeds.moved) {
      overstated.push(
        `vehicle ${vehicle.key} sends ${Math.round(speeds.sent)} and moves at ${Math.round(speeds.moved)} m/s`,
      );
    }
  }
  if (compared >= 3 && overstated.length * 2 > compared) {
    const message = 'Most vehicles send speeds far above how fast they move, likely in km/h. Send metres a second.';
    noteFindings(hour, [{ code: SPEEDS_IN_KMH, message, count: overstated.length, example: overstated[0] ?? null }]);
  }
}

/** Null unless the vehicle was clearly on the move from one fix to the next. */
function speedsOf(before: Vehicle, now: Vehicle, seconds: number): { sent: number; moved: number } | null {
  if (!before.speed || !now.speed || seconds > 2 * MINUTE) return null;
  if (before.lat === null || before.lon === null || now.lat === null || now.lon === null) return null;
  const moved = metresBetween({ lat: before.lat, lon: before.lon }, { lat: now.lat, lon: now.lon }) / seconds;
  return moved < 3 ? null : { sent: (before.speed + now.speed) / 2, moved };
}
