import { type Finding, gtfsTime, type HfpJourney, type Reject } from '@linepulse/model';
import type { Journey } from './journeys.ts';

/** Fewer journeys than this say little about a timetable. */
const ENOUGH_JOURNEYS = 20;

const BROKEN = 'Messages cannot be read. Check that the topics are those of an HFP feed.';
const NOWHERE = 'Positions are no place on Earth, and are left out. Send null where there is no fix.';
const MESSAGES = new Map([
  [
    'future-position',
    "Messages are dated ahead of their receipt, and are left out. Check the vehicles' clocks and ours.",
  ],
  [
    'stale-position',
    'Messages are over 10 minutes old. They are left out while other vehicles are on time; ' +
      'when none is, the time of receipt stands in for the statistics.',
  ],
  ['null-island', NOWHERE],
  ['latitude-out-of-range', NOWHERE],
  ['position-out-of-range', NOWHERE],
  ['implausible-delay', 'Delays are below -30 minutes or above 6 hours. The vehicle is likely on the wrong journey.'],
  ['unmatched-trips', 'Journeys are not in the timetable. Check that it is the current one for this feed.'],
]);

/** What was wrong with a run of messages. */
export class Review {
  readonly #findings = new Map<string, Finding>();
  readonly #journeys: HfpJourney[] = [];
  #matched = 0;

  /** @param number differs from that of any earlier review */
  constructor(readonly number: number) {}

  get findings(): Finding[] {
    return [...this.#findings.values()];
  }

  get matchedShare(): number | null {
    return this.#journeys.length < ENOUGH_JOURNEYS ? null : this.#matched / this.#journeys.length;
  }

  get tripIds(): (string | null)[] {
    return this.#journeys.map((journey) => journey[5]);
  }

  note({ reason: code, outcome, id, detail }: Omit<Reject, 'entity'>): void {
    const known = this.#findings.get(code);
    const message = outcome === 'error' ? BROKEN : MESSAGES.get(code);
    if (known) known.count++;
    else if (message) this.#findings.set(code, { code, message, count: 1, example: `${id}: ${detail}` });
  }

  /** For a journey that a timetable should have. */
  noteJourney(journey: Journey): void {
    if (journey.notedIn === this.number) return;
    journey.notedIn = this.number;
    this.#journeys.push(journey.named);
    const [line, direction, serviceDate, startSeconds, , tripId] = journey.named;
    if (tripId !== null) return void this.#matched++;
    const detail = `direction ${direction}, ${gtfsTime(startSeconds)} on ${serviceDate}`;
    this.note({ outcome: 'skipped', reason: 'unmatched-trips', id: `line ${line}`, detail });
  }
}
