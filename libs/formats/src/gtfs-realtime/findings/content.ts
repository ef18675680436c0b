import { hashText } from '@linepulse/base';
import {
  type Finding,
  HOUR,
  isoTime,
  type KindContent,
  MINUTE,
  type Reject,
  type SnapshotContent,
} from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { TripMessage } from '../decode/messages.ts';
import type { TripReading } from '../trips/read-trip.ts';
import type { VehicleReading } from '../vehicles.ts';

/** With fewer entities than this, what all of them show may be chance. */
const SEVERAL = 5;
const MOST = 0.8;
const OLD_SECONDS = { ofSeveral: 5 * MINUTE, ofFew: 15 * MINUTE };
const ZONE_STEP_SECONDS = 30 * MINUTE;

const mix = (digest: number, value: number | null): number => (Math.imul(digest, 31) + (value ?? 0)) | 0;

class KindTally {
  readonly content: KindContent = { count: 0, active: 0, leftOut: 0, digest: 0 };
  /** Those that should be getting updates, and how many of them say when they last did. */
  begun = 0;
  dated = 0;
  newestTime = 0;

  add(digest: number, time: number | null, isActive: boolean, hasBegun: boolean): void {
    this.content.count++;
    // A sum, so that the order of the entities does not matter.
    this.content.digest = (this.content.digest + digest) | 0;
    if (isActive) this.content.active++;
    if (hasBegun) this.begun++;
    if (hasBegun && time !== null) this.dated++;
    this.newestTime = Math.max(this.newestTime, time ?? 0);
  }

  ageFindings(code: string, what: string, time: number): Finding[] {
    const ageSeconds = time - this.newestTime;
    const limit = this.dated >= SEVERAL ? OLD_SECONDS.ofSeveral : OLD_SECONDS.ofFew;
    if (this.dated * 2 <= this.begun || ageSeconds <= limit) return [];
    const message =
      `Even the newest ${what} is ${Math.floor(ageSeconds / MINUTE)} minutes older than the header. ` +
      'Check that the system behind the feed still hears from the vehicles.';
    return [{ code, message, count: this.dated, example: `timestamp ${isoTime(this.newestTime)}` }];
  }
}

/** What shows only in a snapshot as a whole: that it has stopped moving, or that the timetable does not fit it. */
export class ContentTally {
  readonly #trips = new KindTally();
  readonly #vehicles = new KindTally();
  #matched = 0;
  #unmatched = 0;
  #matchedTrips = 0;
  /** Matched, and placed by the timetable's times alone. */
  #withoutTimes = 0;
  #withOtherStops = 0;
  #otherStop: string | null = null;
  #delays = 0;
  readonly #delaysByStep = new Map<number, number>();

  constructor(private readonly timetable: Timetable | undefined) {}

  /** The digest is of what was sent: what is made of it changes with the snapshot time alone. */
  addTrip(message: TripMessage, reading: TripReading): void {
    const { trip, unmatchedStops } = reading;
    let digest = mix(mix(hashText(trip.key), message.timestamp), message.delay);
    for (const stop of message.stops) {
      digest = mix(mix(digest, stop.arrivalTime ?? stop.arrivalDelay), stop.departureTime ?? stop.departureDelay);
      digest = mix(digest, stop.sequence);
    }
    const isActive = trip.status === 'running';
    this.#trips.add(digest, message.timestamp, isActive, isActive || trip.status === 'finished');
    if (reading.isUnmatched) this.#unmatched++;
    if (trip.timetableId === null) return;
    this.#matched++;
    if (reading.evidence === 'stop-delays') this.#withoutTimes++;
    if (message.stops.length > 0) this.#matchedTrips++;
    const stray = unmatchedStops.length >= MOST * message.stops.length ? unmatchedStops[0]?.stopId : null;
    if (stray && !this.timetable?.stops.has(stray)) {
      this.#withOtherStops++;
      this.#otherStop ??= stray;
    }
    const delay = trip.delay ?? reading.implausibleDelay;
    if (delay === null) return;
    const step = Math.round(delay / ZONE_STEP_SECONDS);
    this.#delays++;
    this.#delaysByStep.set(step, (this.#delaysByStep.get(step) ?? 0) + 1);
  }

  addVehicle({ vehicle, isUnmatched }: VehicleReading): void {
    const { key, time, lat, lon, stop, trip } = vehicle;
    const digest = mix(mix(mix(hashText(stop ?? key), time), (lat ?? 0) * 1e6), (lon ?? 0) * 1e6);
    this.#vehicles.add(digest, time, trip !== null, true);
    if (isUnmatched) this.#unmatched++;
    if (!trip?.timetableId) return;
    this.#matched++;
    this.#withoutTimes++;
  }

  content(rejects: readonly Reject[]): SnapshotContent {
    const leftOut = (kind: string) => rejects.filter(({ entity }) => entity === kind).length;
    return {
      trip: { ...this.#trips.content, leftOut: leftOut('trip') },
      vehicle: { ...this.#vehicles.content, leftOut: leftOut('vehicle') },
    };
  }

  /** @param plannedShare of the timetable's trips under way, those that the snapshot names */
  findings(time: number, plannedShare: number | null): Finding[] {
    const old = [
      ...this.#trips.ageFindings('old-trip-updates', 'trip update', time),
      ...this.#vehicles.ageFindings('old-positions', 'position', time),
    ];
    const { timetable } = this;
    if (!timetable?.stopTimeCount) return old;
    // Old data names trips that are over, which is no fault of the timetable.
    return [...old, ...this.#misfit(timetable, old.length > 0 ? null : plannedShare)];
  }

  #misfit({ timeZone }: Timetable, plannedShare: number | null): Finding[] {
    if (this.#matched === 0 && this.#unmatched >= (plannedShare === null ? 2 * SEVERAL : 2)) {
      const message =
        "The timetable has none of the feed's trips, so nothing is measured against it. " +
        'Use the current timetable of the same publisher.';
      return [{ code: 'timetable-matches-nothing', message, count: this.#unmatched, example: null }];
    }
    if (this.#withOtherStops > 0 && this.#withOtherStops >= Math.max(MOST * this.#matchedTrips, 2)) {
      const message =
        "The timetable has the feed's trips, but other stop ids. Use the timetable that was published with this feed.";
      return [{ code: 'timetable-stop-ids', message, count: this.#withOtherStops, example: `stop ${this.#otherStop}` }];
    }
    const aboutZone = (sign: string, count: number): Finding[] => {
      const message = `${sign}, so the timetable's time zone is likely wrong. Correct agency_timezone in agency.txt.`;
      return [{ code: 'timetable-time-zone', message, count, example: `agency_timezone ${timeZone}` }];
    };
    for (const [step, count] of this.#delaysByStep) {
      // A storm can make most trips half an hour late, but not all of them the same hour.
      if (Math.abs(step) < 2 || count < Math.max(SEVERAL, MOST * this.#delays)) continue;
      const hours = (Math.abs(step) * ZONE_STEP_SECONDS) / HOUR;
      return aboutZone(`Nearly all trips are about ${hours} h ${step > 0 ? 'late' : 'early'}`, count);
    }
    if (plannedShare !== 0 || this.#withoutTimes < 2 * SEVERAL) return [];
    return aboutZone("The feed's trips are in the timetable, but none at this time of day", this.#withoutTimes);
  }
}

/** Findings that a timetable which does not fit brings about, and that would blame the feed for it. */
const CONSEQUENCES: Record<string, string[]> = {
  'timetable-stop-ids': ['unmatched-stop-updates'],
  'timetable-time-zone': ['implausible-delays'],
};

export function withoutConsequences(findings: Finding[]): Finding[] {
  const consequences = findings.flatMap(({ code }) => CONSEQUENCES[code] ?? []);
  return findings.filter(({ code }) => !consequences.includes(code));
}
