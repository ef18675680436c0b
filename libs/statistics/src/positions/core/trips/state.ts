import { mapOf, Records, SharedRecords } from '@linepulse/base';
import { along } from '@linepulse/geo';
import { MINUTE } from '@linepulse/model';
import { PositionRuns } from '../positions/runs.ts';
import { TrailUpdates } from '../trails/updates.ts';
import { NOT_LOOKED_FOR, type TripMemo, type TripsOfLine } from './known-trips.ts';
import type { Leg } from './legs.ts';
import { JOURNEY } from './packings.ts';
import { latestTimeOf, type Track } from './track.ts';

// Positions older than ten minutes never reach a shard, so after this long no repeat can come.
export const FORGET_AFTER_SECONDS = 11 * MINUTE;

export interface Journey extends TripMemo {
  key: string;
  /** Its key in the trip updates, where they name the trip by other fields than the positions do. */
  alias: string | null;
  tracks: Track[];
  /** No time before this is measured again, however many vehicles run the journey. */
  measuredUntil: number;
}

export const newJourney = (key: string): Journey => ({
  key,
  alias: null,
  tracks: [],
  measuredUntil: 0,
  tripsRevision: NOT_LOOKED_FOR,
  tripStatus: null,
  tripDelay: null,
});

export const newJourneysState = () => ({
  journeys: new SharedRecords<Journey>(({ tracks }) => tracks.map(({ feed }) => feed), JOURNEY),
  journeyTrips: new Records<TripsOfLine>(mapOf()),
  /** For each feed, the minute in which silent vehicles were last looked for. */
  journeySweeps: new Records<number>(),
});
export type JourneysState = ReturnType<typeof newJourneysState>;

export interface Followed {
  positions: PositionRuns;
  trails: TrailUpdates;
  /** `time` is when a leg counts: at its end, or when it was heard if the feed lags. */
  legs: { partition: string; leg: Leg; time: number }[];
}

export const newFollowed = (): Followed => ({ positions: new PositionRuns(), trails: new TrailUpdates(), legs: [] });

/** Passes on the parts of a track's legs that no other vehicle of the journey has covered. */
export function countLegs(journey: Journey, track: Track, legs: Leg[], partition: string, followed: Followed): void {
  if (legs.length === 0) return;
  const isLagging = track.heardAt - latestTimeOf(track) > FORGET_AFTER_SECONDS;
  for (const leg of legs) {
    if (leg.end <= journey.measuredUntil) continue;
    const time = isLagging ? track.heardAt : leg.end;
    followed.legs.push({ partition, leg: legSince(leg, journey.measuredUntil), time });
    journey.measuredUntil = leg.end;
  }
}

const legSince = (leg: Leg, time: number): Leg =>
  time <= leg.start
    ? leg
    : { ...leg, start: time, from: along(leg.from, leg.to, (time - leg.start) / (leg.end - leg.start)) };
