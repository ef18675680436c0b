import { Diff, type DiffOptions } from '@linepulse/diff';
import { MINUTE, toSeconds } from '@linepulse/model';
import type { HfpBatch, HfpReport } from '../report.ts';
import { CUT_AFTER_SECONDS, FeedTime, SNAPSHOT_SECONDS, snapshotOf } from './clock.ts';
import { forgetStopEvents } from './stop-events.ts';
import type { HfpState } from './tables.ts';
import { takeReport } from './take-report.ts';
import { forgetTrips, tripsAt } from './trips.ts';

/** A whole number of snapshots, so that who has left by a cut does not depend on where the batches ended. */
const SILENT_SECONDS = 5 * MINUTE;

/**
 * Publishes a batch's vehicles and stop events as updates, and between them the snapshots that its times of receipt
 * have made due. The snapshots are the same however the messages were batched.
 */
export function diffHfp(state: HfpState, batch: HfpBatch, options: DiffOptions): Diff[] {
  const time = new FeedTime(state.counters);
  const diffs: Diff[] = [];
  let update: { diff: Diff; before: number; since: number } | undefined;
  const updateAt = (receivedAt: number): Diff => {
    diffs.push(...advance(state, time, receivedAt, options));
    if (update?.before !== time.nextSnapshot) {
      update = {
        diff: new Diff(state, options, { type: 'update', time: time.now }),
        before: time.nextSnapshot,
        since: time.now,
      };
      diffs.push(update.diff);
    }
    update.diff.time = time.now;
    return update.diff;
  };

  for (const report of batch.reports) {
    // A publication is dealt out by line, which keeps a vehicle's changes in order only while it stays on one.
    if (update && changesLineSince(state, report, update.since)) update = undefined;
    const diff = updateAt(report.receivedAt);
    if (report.event === 'VP') diff.notePositionAge(Math.max(0, report.receivedAt - toSeconds(report.timeMs)));
    takeReport(state, diff, time, report);
  }
  if (batch.errors.length + batch.skipped > 0) {
    const diff = updateAt(batch.until);
    diff.reject(batch.errors);
    diff.outcomes.vehicle.skipped += batch.skipped;
  }
  diffs.push(...advance(state, time, batch.until, options));
  time.save();
  return diffs;
}

function changesLineSince(state: HfpState, { event, vehicle, trip }: HfpReport, time: number): boolean {
  const known = event === 'VP' ? state.vehicle.get(vehicle.key) : undefined;
  return known !== undefined && known.value.line !== trip.line && known.publishedAt >= time;
}

/** At a feed's end, the snapshots that hold its last messages are cut without waiting. */
export function cutPendingHfp(state: HfpState, options: DiffOptions): Diff[] {
  if (state.journeys.size === 0) return [];
  const until = snapshotOf(new FeedTime(state.counters).now * 1000) + CUT_AFTER_SECONDS;
  return diffHfp(state, { reports: [], errors: [], skipped: 0, until }, options);
}

/** Moves the feed's time on, through every cut on the way for as long as anything is left to cut. */
function advance(state: HfpState, time: FeedTime, receivedAt: number, options: DiffOptions): Diff[] {
  const diffs: Diff[] = [];
  for (let due = time.nextSnapshot; due + CUT_AFTER_SECONDS <= receivedAt; due += SNAPSHOT_SECONDS) {
    if (isIdle(state)) break;
    const diff = cut(state, due, options);
    if (diff.type === 'snapshot' || diff.changeCount > 0) diffs.push(diff);
  }
  time.now = Math.max(time.now, receivedAt);
  return diffs;
}

const isIdle = ({ journeys, stopEvents, vehicle }: HfpState): boolean =>
  journeys.size + stopEvents.size === 0 && [...vehicle].every(([, { missingSince }]) => missingSince !== null);

/** With no trip heard from there is no snapshot, only an update of what has left: an outage stays a gap. */
function cut(state: HfpState, time: number, options: DiffOptions): Diff {
  const trips = tripsAt(state, time);
  const diff = new Diff(state, options, { type: trips.length > 0 ? 'snapshot' : 'update', time });
  diff.following.sweep(time);
  for (const trip of trips) {
    if (trip.status === 'finished') diff.see('trip', trip);
    else diff.seeListedTrip(trip);
  }
  if (diff.type === 'snapshot') diff.sweep('trip');
  else diff.sweep('trip', () => false);

  const silentBefore = time + CUT_AFTER_SECONDS - SILENT_SECONDS;
  diff.sweep('vehicle', ({ publishedAt }) => publishedAt >= silentBefore);
  forgetTrips(state, silentBefore);
  forgetStopEvents(state, silentBefore);
  return diff;
}
