import { getOrCreate } from '@linepulse/base';
import { isoDate, joinKey } from '@linepulse/model';
import { Coverage } from '@linepulse/statistics/visits';
import type { Timetable } from '@linepulse/timetable';
import type { History, StoredDay } from './history.ts';
import type { Facets, Selection } from './measuring/groups.ts';
import { lineAxisOf } from './measuring/line-axis.ts';
import { lineDayOf } from './measuring/line-day.ts';
import type { Period } from './period.ts';

interface Source {
  date: string;
  timetable: Timetable;
}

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

  stationName(id: string | null): string | null {
    return id === null ? null : this.#first(({ stops }) => stops.get(id)?.name);
  }

  /** A platform's id stands for its station. */
  withStations(selection: Selection): Selection {
    const ids = selection.only.station;
    const stationOf = (id: string | null) => this.#first(({ stops }) => stops.get(id ?? '')?.station) ?? id;
    return { ...selection, only: { ...selection.only, station: ids && new Set([...ids].map(stationOf)) } };
  }

  /** Where a station comes along a line, from 0. Without a direction, the second's own stations follow the first's. */
  order(line: string | null, direction: number | null, station: string | null): number | null {
    if (line === null || station === null) return null;
    const order = getOrCreate(this.#orders, joinKey(line, direction), () => this.#stationsAlong(line, direction));
    return order.includes(station) ? order.indexOf(station) : null;
  }

  /** The columns that every kind of figure begins with. */
  row(facets: Facets, { only }: Selection) {
    const { agency, line, direction, station, hour, day, dayKind } = facets;
    const sole = <Value>(values?: ReadonlySet<Value | null>) => (values?.size === 1 ? ([...values][0] ?? null) : null);
    return {
      agency,
      agencyName:
        agency === null ? null : this.#first(({ agencies }) => agencies.find(({ id }) => id === agency)?.name),
      line,
      lineName: line === null ? null : this.#first(({ lines }) => lines.get(line)?.name),
      direction,
      station,
      stationName: this.stationName(station),
      order: this.order(line ?? sole(only.line), direction ?? sole(only.direction), station),
      hour,
      day: day && isoDate(day),
      dayKind,
      ...this.range,
    };
  }

  #stationsAlong(line: string, direction: number | null): string[] {
    const stations = this.sources.flatMap(({ date, timetable }) => {
      const { dayTrips } = lineDayOf({ date, timetable, timeZone: timetable.timeZone }, line, [], new Coverage([]));
      const directions = direction === null ? [0, 1, null] : [direction];
      return directions.flatMap(
        (each) =>
          lineAxisOf(
            dayTrips.filter((dayTrip) => dayTrip.direction === each),
            timetable,
          ).stops,
      );
    });
    return [...new Set(stations.map(({ station }) => station))];
  }

  #first(find: (timetable: Timetable) => string | null | undefined): string | null {
    return this.sources.map(({ timetable }) => find(timetable)).find((found) => typeof found === 'string') ?? null;
  }
}
