import type { Diff } from '@linepulse/diff';
import { newFeedState } from '@linepulse/formats';
import { cutPendingHfp, diffHfp, HfpReader } from '@linepulse/formats/hfp';
import { HOUR, isoTime, OUTCOMES, type TripUpdate, toSeconds, type Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { hfpBatches } from '../recordings/hfp-file.ts';
import { counted, tally } from '../words.ts';
import type { Inspection } from './summary.ts';

const DIFF_OPTIONS = { heartbeatSeconds: HOUR, evictAfterPolls: 1 };
const OUTCOME_WORDS = { event: 'used', unchanged: 'repeated or overtaken', skipped: 'skipped', error: 'broken' };

/** Runs a file through the differ's core, and gives every trip and vehicle as it was last heard. */
export async function inspectHfp(path: string, timetables: Timetable[]): Promise<Inspection> {
  const trips = new Map<string, TripUpdate>();
  const vehicles = new Map<string, Vehicle>();
  const outcomes = { event: 0, unchanged: 0, skipped: 0, error: 0 };
  const take = (diff: Diff) => {
    for (const outcome of OUTCOMES) outcomes[outcome] += diff.outcomes.vehicle[outcome];
    for (const { entity, value } of diff.publication.changes) {
      if (entity === 'trip') trips.set(value.key, { ...value, vehicleId: null, calls: [] });
      if (entity === 'vehicle') vehicles.set(value.key, value);
    }
  };

  const reader = new HfpReader();
  const state = newFeedState();
  let first: number | undefined;
  let time = 0;
  for await (const messages of hfpBatches(path, Number.POSITIVE_INFINITY)) {
    const batch = reader.read(messages, timetables);
    first ??= toSeconds(messages[0]?.receivedAtMs ?? 0);
    time = batch.until;
    diffHfp(state, batch, { ...DIFF_OPTIONS, timetables }).forEach(take);
  }
  cutPendingHfp(state, { ...DIFF_OPTIONS, timetables }).forEach(take);

  const total = OUTCOMES.reduce((sum, outcome) => sum + outcomes[outcome], 0);
  const parts = tally(OUTCOMES.map((each) => [outcomes[each], OUTCOME_WORDS[each]]));
  const running = [...trips.values()].filter(({ status }) => status === 'running');
  return {
    description: `HFP, ${counted(total, 'message')}: ${parts}`,
    timeOrigin: `the last receipt; the first was at ${isoTime(first ?? time)}`,
    snapshot: { time, trips: [...trips.values()], vehicles: [...vehicles.values()], alerts: [], rejects: [] },
    ...reader.takeReview(),
    counts: {
      matchable: timetables.length > 0 ? trips.size : 0,
      matched: [...trips.values()].filter(({ timetableId }) => timetableId !== null).length,
      unmatchedStopUpdates: 0,
      running: running.length,
      runningWithoutDelay: running.filter(({ delay }) => delay === null).length,
    },
  };
}
