import { type Finding, gtfsTime, type Reject } from '@linepulse/model';
import type { FoundTrip } from './trip-finder.ts';

/** Fewer trips than this say little about a timetable. */
const ENOUGH_TRIPS = 20;

const BROKEN = 'Messages cannot be read. Check that the topics are those of an HFP feed.';
const NOWHERE = 'Positions are no place on Earth, and are left out. Send null where there is no fix.';
const MESSAGES = new Map([
  [
    'future-position',
    'Messages are dated ahead of their receipt. They are left out, unless most vehicles lead alike by up to 15 minutes. ' +
      "Check the vehicles' clocks and ours.",
  ],
  [
    'stale-position',
    'Messages are over 10 minutes old. They are left out while other vehicles are on time; ' +
      'when none is, the time of receipt stands in for the statistics.',
  ],
  ['null-island', NOWHERE],
  ['latitude-out-of-range', NOWHERE],
  ['position-out-of-range', NOWHERE],
  ['implausible-delay', 'Delays are below -30 minutes or above 6 hours. The vehicle is likely on the wrong trip.'],
  ['unmatched-trips', 'Trips are not in the timetable. Check that it is the current one for this feed.'],
]);

/** What was wrong with the messages of a few seconds. */
export class Review {
  readonly #findings = new Map<string, Finding>();
  readonly tripIds: (string | null)[] = [];
  #matched = 0;

  /** @param number differs from that of any earlier review */
  constructor(readonly number: number) {}

  get findings(): Finding[] {
    return [...this.#findings.values()];
  }

  get matchedShare(): number | null {
    return this.tripIds.length < ENOUGH_TRIPS ? null : this.#matched / this.tripIds.length;
  }

  note({ reason: code, outcome, id, detail }: Omit<Reject, 'entity'>): void {
    const known = this.#findings.get(code);
    const message = outcome === 'error' ? BROKEN : MESSAGES.get(code);
    if (known) known.count++;
    else if (message) this.#findings.set(code, { code, message, count: 1, example: `${id}: ${detail}` });
  }

  /** For a trip that a timetable should have. */
  noteTrip(found: FoundTrip): void {
    if (found.notedIn === this.number) return;
    found.notedIn = this.number;
    const { line, direction, serviceDate, startSeconds, tripId } = found.trip;
    this.tripIds.push(tripId);
    if (tripId !== null) return void this.#matched++;
    const detail = `direction ${direction}, ${gtfsTime(startSeconds)} on ${serviceDate}`;
    this.note({ outcome: 'skipped', reason: 'unmatched-trips', id: `line ${line}`, detail });
  }
}
