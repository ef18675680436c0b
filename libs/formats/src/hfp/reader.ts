import { newPackedList } from '@linepulse/codecs';
import { type FeedReview, positionFault, type Reject, toSeconds } from '@linepulse/model';
import { plannedShare, type Timetable } from '@linepulse/timetable';
import { HFP_LIMITS } from './limits.ts';
import type { RawMessage } from './lines.ts';
import { type Message, noTrip, readMessage, rejectOf } from './message.ts';
import { HFP_BATCH, type HfpBatch, type HfpReport } from './report.ts';
import { Review } from './review.ts';
import { TripFinder } from './trip-finder.ts';

const REVIEW_EVERY_SECONDS = 15;
const HELSINKI = 'Europe/Helsinki';

/** Turns one feed's messages into batches for its differ, which then needs no timetable. */
export class HfpReader {
  readonly #timeZone: string;
  #trips: TripFinder;
  #review = new Review(1);
  #until = 0;
  #reviewedUntil = 0;

  /** @param timeZone the network's, for when it has no timetable */
  constructor(timeZone: string | null = null) {
    this.#timeZone = timeZone ?? HELSINKI;
    this.#trips = new TripFinder([], this.#timeZone);
  }

  /** @param messages in the order in which they came */
  read(messages: Iterable<RawMessage>, timetables: readonly Timetable[]): HfpBatch {
    if (idsOf(timetables) !== idsOf(this.#trips.timetables)) {
      this.#trips = new TripFinder(timetables, this.#timeZone);
    }
    const reports = newPackedList(HFP_BATCH.reports);
    const batch: HfpBatch = { reports, errors: [], skipped: 0, until: 0 };
    for (const raw of messages) {
      const receivedAt = toSeconds(raw.receivedAtMs);
      batch.until = Math.max(batch.until, receivedAt);
      const message = readMessage(raw);
      const result =
        'outcome' in message ? message : (this.#faultOf(message, receivedAt) ?? this.#report(message, batch.until));
      if ('outcome' in result) this.#leaveOut(batch, result);
      else reports.add(result);
    }
    this.#until = Math.max(this.#until, batch.until);
    return batch;
  }

  /** What was wrong with the messages read since the last call. */
  takeReview(): FeedReview {
    const { findings, matchedShare, tripIds } = this.#review;
    const [timetable] = this.#trips.timetables;
    // In a shorter time, some vehicles are not heard at all.
    const heardAll = timetable && this.#reviewedUntil > 0 && this.#until - this.#reviewedUntil >= REVIEW_EVERY_SECONDS;
    this.#review = new Review(this.#review.number + 1);
    this.#reviewedUntil = this.#until;
    return { findings, matchedShare, plannedShare: heardAll ? plannedShare(timetable, this.#until, tripIds) : null };
  }

  /** A review after the first batch, and then every few seconds of receipt. */
  dueReview(): FeedReview | undefined {
    return this.#until - this.#reviewedUntil >= REVIEW_EVERY_SECONDS ? this.takeReview() : undefined;
  }

  #leaveOut(batch: HfpBatch, reject: Reject): void {
    this.#review.note(reject);
    if (reject.outcome === 'error') batch.errors.push(reject);
    else batch.skipped++;
  }

  #faultOf({ event, vehicle }: Message, receivedAt: number): Reject | null {
    // A stop event is sound without its position.
    const fault = positionFault(event === 'VP' ? vehicle : { lat: null, lon: null, time: vehicle.time }, receivedAt);
    if (!fault) return null;
    const reject = rejectOf('skipped', fault.reason, vehicle.key, fault.detail);
    const mayLead = fault.reason === 'future-position' && (vehicle.time ?? 0) - receivedAt <= HFP_LIMITS.leadSeconds;
    if (fault.reason !== 'stale-position' && !mayLead) return reject;
    // Only the differ hears all of a feed's topics, and can tell one wrong clock from a feed that lags or leads as a whole.
    this.#review.note(reject);
    return null;
  }

  #report(message: Message, receivedAt: number): HfpReport | Reject {
    const { event, vehicle, timeMs, stop } = message;
    const trips = this.#trips;
    const found = trips.of(message);
    if (!found) return noTrip(vehicle.key);
    if (trips.timetables.length > 0) this.#review.noteTrip(found);
    const { stage, station } = trips.headingOf(message, found);
    if (stage === 'implausible') {
      this.#review.note(rejectOf('skipped', 'implausible-delay', vehicle.key, `The delay is ${message.delay} s.`));
    }
    const call = event === 'VP' || stop === null ? null : trips.callOf(stop, message, found);
    if (event !== 'VP' && !call) return rejectOf('skipped', 'no-stop', vehicle.key, 'The stop event names no stop.');
    return { event, receivedAt, timeMs, trip: found.trip, stage, station, vehicle, call };
  }
}

const idsOf = (timetables: readonly Timetable[]): string => timetables.map(({ id }) => id).join();
