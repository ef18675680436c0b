import { HFP_BATCH, newPackedList } from '@linepulse/codecs';
import { positionFault } from '@linepulse/formats/gtfs-realtime';
import { type FeedReview, type HfpBatch, type HfpReport, type Reject, toSeconds } from '@linepulse/model';
import { plannedShare, type Timetable } from '@linepulse/timetable';
import { Journeys } from './journeys.ts';
import type { RawMessage } from './lines.ts';
import { type Message, noJourney, readMessage, rejectOf } from './message.ts';
import { Review } from './review.ts';

const REVIEW_EVERY_SECONDS = 15;
const HELSINKI = 'Europe/Helsinki';

/** Turns one feed's messages into batches for its differ, which then needs no timetable. */
export class HfpReader {
  readonly #timeZone: string;
  #journeys: Journeys;
  #review = new Review(1);
  #until = 0;
  #reviewedUntil = 0;

  /** @param timeZone the network's, for when it has no timetable */
  constructor(timeZone: string | null = null) {
    this.#timeZone = timeZone ?? HELSINKI;
    this.#journeys = new Journeys([], this.#timeZone);
  }

  /** @param messages in the order in which they came */
  read(messages: Iterable<RawMessage>, timetables: readonly Timetable[]): HfpBatch {
    if (idsOf(timetables) !== idsOf(this.#journeys.timetables)) {
      this.#journeys = new Journeys(timetables, this.#timeZone);
    }
    const reports = newPackedList(HFP_BATCH.reports);
    const batch: HfpBatch = { reports, errors: [], skipped: 0, until: 0 };
    for (const raw of messages) {
      const receivedAt = toSeconds(raw.receivedAtMs);
      batch.until = Math.max(batch.until, receivedAt);
      const message = readMessage(raw);
      const result =
        'outcome' in message ? message : (this.#faultOf(message, receivedAt) ?? this.#report(message, batch.until));
      if (Array.isArray(result)) reports.add(result);
      else this.#leaveOut(batch, result);
    }
    this.#until = Math.max(this.#until, batch.until);
    return batch;
  }

  /** What was wrong with the messages read since the last call. */
  takeReview(): FeedReview {
    const { findings, matchedShare, tripIds } = this.#review;
    const [timetable] = this.#journeys.timetables;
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

  #faultOf({ event, vehicleId, lat, lon, timeMs }: Message, receivedAt: number): Reject | null {
    // A stop event is sound without its position.
    const isPosition = event === 'VP';
    const fault = positionFault({ lat: isPosition ? lat : null, lon, time: toSeconds(timeMs) }, receivedAt);
    if (!fault) return null;
    const reject = rejectOf('skipped', fault.reason, vehicleId, fault.detail);
    if (fault.reason !== 'stale-position') return reject;
    // Only the differ hears all of a feed's topics, and can tell one slow clock from a feed that lags as a whole.
    this.#review.note(reject);
    return null;
  }

  #report(message: Message, receivedAt: number): HfpReport | Reject {
    const { event, vehicleId, timeMs, stop } = message;
    const journeys = this.#journeys;
    const journey = journeys.of(message);
    if (!journey) return noJourney(vehicleId);
    if (journeys.timetables.length > 0) this.#review.noteJourney(journey);
    const progress = journeys.progressOf(message, journey);
    if (progress[0] === 'implausible') {
      this.#review.note(rejectOf('skipped', 'implausible-delay', vehicleId, `The delay is ${message.delay} s.`));
    }
    if (event === 'VP') {
      const { lat, lon, speed, bearing, lineName, headsign, nextStop } = message;
      const isAtStop = stop !== null && stop === nextStop;
      return [
        event,
        vehicleId,
        receivedAt,
        timeMs,
        journey.named,
        progress,
        [lat, lon, speed, bearing, isAtStop, lineName, headsign],
      ];
    }
    if (stop === null) return rejectOf('skipped', 'no-stop', vehicleId, 'The stop event names no stop.');
    return [event, vehicleId, receivedAt, timeMs, journey.named, progress, journeys.callOf(stop, message, journey)];
  }
}

const idsOf = (timetables: readonly Timetable[]): string => timetables.map(({ id }) => id).join();
