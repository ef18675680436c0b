import { getOrCreate } from '@linepulse/base';
import { isoDate, joinKey } from '@linepulse/model';
import type { Stop, Timetable } from '@linepulse/timetable';
import { LRUCache } from 'lru-cache';
import type { History, StoredDay } from '../history.ts';
import { lineAxisOf } from '../measuring/line-axis.ts';
import { coursesOf, neverSeen } from '../measuring/line-day.ts';
import type { Period } from '../period.ts';
import type { Facets, Selection } from './selection.ts';

interface Source {
  date: string;
  timetable: Timetable;
}

function stationsAlong({ date, timetable }: Source, line: string, direction: number | null): string[] {
  const courses = coursesOf(timetable, date, line).reverse();
  // One trip of each pattern is enough: the first.
  const variants = new Set(new Map(courses.map((course) => [course.trip.pattern, course])).values());
  const dayTrips = courses
    .filter((course) => variants.has(course))
    .reverse()
    .map(neverSeen);
  return (direction === null ? [0, 1, null] : [direction]).flatMap((each) => {
    const inDirection = dayTrips.filter((dayTrip) => dayTrip.direction === each);
    return lineAxisOf(inDirection, timetable).stops.map(({ station }) => station);
  });
}

const MAX_KNOWN_ORDERS = 5_000;
const knownOrders = new WeakMap<Timetable, LRUCache<string, string[]>>();

function knownStationsAlong(source: Source, line: string, direction: number | null): string[] {
  const known = knownOrders.get(source.timetable) ?? new LRUCache<string, string[]>({ max: MAX_KNOWN_ORDERS });
  const key = joinKey(source.date, line, direction);
  const stations = known.get(key) ?? stationsAlong(source, line, direction);
  knownOrders.set(source.timetable, known.set(key, stations));
  return stations;
}

const sole = <Value>(values?: ReadonlySet<Value | null>) => (values?.size === 1 ? ([...values][0] ?? null) : null);

/** Names the ids in a range's figures, from the timetables of its last and first days. */
export class Labels {
  readonly #orders = new Map<string, string[]>();

  private constructor(
    private readonly sources: Source[],
    private readonly range: { from: string; to: string; days: number },
  ) {}

  static async of(history: History, { fromDate, toDate }: Period, days: StoredDay[]): Promise<Labels> {
    const sources: Source[] = [];
    for (const date of new Set([days.at(-1)?.date ?? toDate, days[0]?.date ?? toDate])) {
      const timetable = await history.timetableOn(date);
      if (timetable) sources.push({ date, timetable });
    }
    return new Labels(sources, { from: isoDate(fromDate), to: isoDate(toDate), days: days.length });
  }

  station<Field extends keyof Stop>(id: string | null, field: Field): NonNullable<Stop[Field]> | null {
    return id === null ? null : this.#first(({ stops }) => stops.get(id)?.[field]);
  }

  lineName(id: string | null): string | null {
    return id === null ? null : this.#first(({ lines }) => lines.get(id)?.name);
  }

  /** A platform's id stands for its station. */
  withStations(selection: Selection): Selection {
    const ids = selection.only.station;
    const station = ids && new Set([...ids].map((id) => this.station(id, 'station') ?? id));
    return { ...selection, only: { ...selection.only, station } };
  }

  /** Where a station comes along a line, from 0. Without a direction, the second's own stations follow the first's. */
  order(line: string | null, direction: number | null, station: string | null): number | null {
    if (line === null || station === null) return null;
    const order = getOrCreate(this.#orders, joinKey(line, direction), () => [
      ...new Set(this.sources.flatMap((source) => knownStationsAlong(source, line, direction))),
    ]);
    return order.includes(station) ? order.indexOf(station) : null;
  }

  /** The columns that every kind of figure begins with. Dates come as DuckDB's own values. */
  row(facets: Partial<Facets>, { only }: Selection) {
    const { agency = null, line = null, direction = null, station = null, hour = null, dayKind = null } = facets;
    return {
      agency,
      agencyName:
        agency === null ? null : this.#first(({ agencies }) => agencies.find(({ id }) => id === agency)?.name),
      line,
      lineName: this.lineName(line),
      direction,
      station,
      stationName: this.station(station, 'name'),
      order: this.order(line ?? sole(only.line), direction ?? sole(only.direction), station),
      hour,
      day: facets.day?.toString() ?? null,
      dayKind,
      week: facets.week?.toString() ?? null,
      month: facets.month?.toString().slice(0, 7) ?? null,
      from: this.range.from,
      to: this.range.to,
      days: this.range.days,
    };
  }

  #first<Value>(find: (timetable: Timetable) => Value): NonNullable<Value> | null {
    for (const { timetable } of this.sources) {
      const found = find(timetable);
      if (found !== undefined && found !== null) return found;
    }
    return null;
  }
}
