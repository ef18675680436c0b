import { buffer } from 'node:stream/consumers';
import { groupBy, InputError } from '@linepulse/base';
import { floorTo, HOUR, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import { zoneOf } from '@linepulse/pipeline';
import { type Database, loadReleasesOfHistory, noteImportedDays, storeTimetable } from '@linepulse/store';
import {
  coversDay,
  deserializeTimetable,
  type Release,
  releaseInForce,
  serializeTimetable,
  summaryOf,
  type Timetable,
  type TimetableSummary,
} from '@linepulse/timetable';
import type { Body } from './body.ts';
import { type Calendar, daysAround } from './calendar.ts';
import { type Place, type Spool, unpackedStream } from './finding/places.ts';

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP_SECONDS = 15 * MINUTE;

const newestFirst = (a: TimetableSummary, b: TimetableSummary) => {
  const rankOf = ({ dates, id }: TimetableSummary) => `${dates?.first ?? 0} ${dates?.last} ${id}`;
  return rankOf(b).localeCompare(rankOf(a));
};

/** The timetables that an import may use. They wait in the spool, so that there may be hundreds. */
export class TimetableShelf {
  timeZoneOfArchive: string | null = null;
  readonly #places = new Map<string, Place>();
  readonly #given: TimetableSummary[] = [];
  readonly #archived = new Map<string, TimetableSummary>();

  private constructor(
    private readonly db: Database,
    private readonly network: { id: string; timeZone: string | null },
    private readonly spool: Spool,
    private readonly releases: Release[],
  ) {}

  static async open(db: Database, network: TimetableShelf['network'], spool: Spool): Promise<TimetableShelf> {
    return new TimetableShelf(db, network, spool, await loadReleasesOfHistory(db, network.id));
  }

  async add(timetable: Timetable): Promise<void> {
    this.#given.push(summaryOf(timetable));
    this.#places.set(timetable.id, await this.spool.add(serializeTimetable(timetable), 'none'));
  }

  /** One that bodies of our own archive name. */
  async addArchived(id: string, place: Place | undefined): Promise<void> {
    if (!place) {
      const advice = 'Give the whole folder of the network in the archive, with its timetables.';
      throw new InputError('timetable-missing', `The archive names the timetable ${id}, which was not found.`, advice);
    }
    this.#archived.set(id, summaryOf(deserializeTimetable(await buffer(unpackedStream(place)))));
    this.#places.set(id, place);
  }

  refuseOtherCity(): void {
    const agenciesOf = (timetables: TimetableSummary[]) => [...new Set(timetables.flatMap(({ agencies }) => agencies))];
    const stored = agenciesOf(this.releases.map(({ timetable }) => timetable));
    const given = agenciesOf([...this.#given, ...this.#archived.values()]);
    if (stored.length === 0 || given.length === 0 || given.some((name) => stored.includes(name))) return;
    throw new InputError(
      'other-city',
      `The network ${this.network.id} holds the history of ${stored[0]}, and this is a timetable of ${given[0]}.`,
      'For another city, give another --network or --data-dir. If it is the same city, add --same-city.',
    );
  }

  /** Of those given that have the day, the one that began last. Then the history's own, and then the nearest. */
  #inForceOn(date: string): TimetableSummary | undefined {
    const given = this.#given.toSorted(newestFirst);
    const noonMs = (serviceDayStart(date, this.#timeZone) + 12 * HOUR) * 1000;
    const stored = releaseInForce(this.releases, noonMs)?.timetable;
    const begun = given.filter(({ dates }) => dates && dates.first <= date);
    return [...given, stored].find((one) => one && coversDay(one, date)) ?? begun[0] ?? given.at(-1) ?? stored;
  }

  get #timeZone(): string {
    const [archived] = this.#archived.values();
    return zoneOf(this.#given[0] ?? archived ?? this.releases.at(-1)?.timetable, {
      timeZone: this.network.timeZone ?? this.timeZoneOfArchive,
    });
  }

  /** Gives each day its timetable, and stores those that are used. It also gives the days that none has. */
  async settle(bodies: Pick<Body, 'time' | 'timetableIds'>[]): Promise<Calendar & { uncovered: string[] }> {
    const timeZone = this.#timeZone;
    // A day of our own archive keeps the timetable that was in force at noon, or nearest to it.
    const steps = new Map(
      bodies.map(({ time, timetableIds }) => [floorTo(time, ZONE_STEP_SECONDS), timetableIds?.[0]]),
    );
    const byDate = new Map<string, TimetableSummary | undefined>();
    for (const [date, times] of groupBy([...steps.keys()], (time) => localDate(time, timeZone))) {
      const noon = serviceDayStart(date, timeZone) + 12 * HOUR;
      const [id] = times
        .sort((a, b) => Math.abs(a - noon) - Math.abs(b - noon))
        .flatMap((time) => steps.get(time) ?? []);
      byDate.set(date, this.#archived.get(id ?? '') ?? this.#inForceOn(date));
    }
    const dates = [...byDate.keys()].sort();
    const uncovered = dates.filter((date) => {
      const timetable = byDate.get(date);
      return !timetable || !coversDay(timetable, date);
    });
    for (const day of dates.flatMap(daysAround)) if (!byDate.has(day)) byDate.set(day, this.#neighbourOn(day));

    const idsByDate = new Map([...byDate].flatMap(([date, timetable]) => (timetable ? [[date, timetable.id]] : [])));
    for (const id of new Set([...idsByDate.values(), ...this.#archived.keys()])) {
      const place = this.#places.get(id);
      if (place) await storeTimetable(this.db, id, await buffer(unpackedStream(place)));
    }
    for (const [timetable, days] of groupBy([...byDate.keys()], (date) => byDate.get(date))) {
      if (timetable) await noteImportedDays(this.db, this.network.id, timetable, days, dates);
    }
    return { timeZone, idsByDate, uncovered };
  }

  /** Trips run past midnight, and feeds lag behind a new timetable. */
  #neighbourOn(date: string): TimetableSummary | undefined {
    const archived = [...this.#archived.values()].sort(newestFirst);
    return [this.#inForceOn(date), ...archived].find((one) => one && coversDay(one, date));
  }
}
