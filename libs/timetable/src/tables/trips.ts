import { getOrCreate } from '@linepulse/base';
import { type Content, NONE, type Service, type TripColumns } from '../content.ts';
import type { TableReader } from '../files/table-reader.ts';
import { parseTime, TIME_ADVICE } from '../files/times.ts';
import { Numbering } from '../numbering.ts';
import type { Frequency, Line } from '../timetable.ts';
import { emptyService } from './services.ts';

export interface TripTable {
  columns: TripColumns;
  tripIds: Numbering;
  shapeIds: Numbering;
  /** Those of the calendar, then any that only trips name. */
  services: Service[];
}

export async function readTrips(reader: TableReader, lines: Line[], calendar: Service[]): Promise<TripTable> {
  const [tripIds, shapeIds, labels] = [new Numbering(), new Numbering(), new Numbering()];
  const lineIds = new Numbering(lines.map(({ id }) => id));
  const serviceIds = new Numbering(calendar.map(({ id }) => id));
  const numbered = (numbering: Numbering, text: string | null) => (text === null ? NONE : numbering.add(text));
  const read: Record<Exclude<keyof TripColumns, 'ids' | 'labels'>, number[]> = {
    lines: [],
    services: [],
    shapes: [],
    directions: [],
    headsigns: [],
    blocks: [],
  };

  await reader.read('trips', ['route_id', 'service_id', 'trip_id'], (row) => {
    const id = row.id('trip_id');
    const line = lineIds.indexOf(row.id('route_id'));
    const serviceId = row.id('service_id');
    if (id === null || tripIds.indexOf(id) !== undefined) return row.skip('repeated', 'trip_id');
    if (line === undefined) return row.skip('unknown', 'route_id');
    if (serviceId === null) return row.skip('missing', 'service_id');
    const service = serviceIds.add(serviceId);
    if (service >= calendar.length) {
      const message = 'trips.txt: trips whose service_id is in no calendar are planned on no day.';
      reader.findings.add('unknown-service', message, serviceId);
    }
    tripIds.add(id);
    read.lines.push(line);
    read.services.push(service);
    read.shapes.push(numbered(shapeIds, row.id('shape_id')));
    read.directions.push(Number(row.flag('direction_id') ?? NONE));
    read.headsigns.push(numbered(labels, row.name('trip_headsign')));
    read.blocks.push(numbered(labels, row.id('block_id')));
  });

  noteStrayExceptions(reader, calendar, new Set(read.services));

  const columns = {
    ids: tripIds.list(),
    lines: Int32Array.from(read.lines),
    services: Int32Array.from(read.services),
    shapes: Int32Array.from(read.shapes),
    directions: Int32Array.from(read.directions),
    headsigns: Int32Array.from(read.headsigns),
    blocks: Int32Array.from(read.blocks),
    labels: labels.list(),
  };
  const services = serviceIds.list().map((id, index) => calendar[index] ?? emptyService(id));
  return { columns, tripIds, shapeIds, services };
}

/** Unused services are common. One that only loses days is a mistyped id, and a holiday would run as a working day. */
function noteStrayExceptions({ findings }: TableReader, calendar: Service[], used: Set<number>): void {
  const message = 'calendar_dates.txt: dates are removed from a service_id that has no days and no trips.';
  for (const [index, { id, period, added }] of calendar.entries())
    if (!used.has(index) && !period && added.length === 0) findings.add('unknown-service', message, id);
}

export async function readFrequencies(reader: TableReader, tripIds: Numbering): Promise<Content['frequencies']> {
  const byTrip = new Map<number, Map<number, Frequency>>();
  const rowCount = await reader.read('frequencies', ['trip_id', 'start_time', 'end_time', 'headway_secs'], (row) => {
    const trip = tripIds.indexOf(row.id('trip_id'));
    const startSeconds = parseTime(row.text('start_time'));
    const endSeconds = parseTime(row.text('end_time'));
    const headwaySeconds = row.integer('headway_secs');
    if (trip === undefined) return row.skip('unknown', 'trip_id');
    if (startSeconds === null) return row.skip('unreadable', 'start_time');
    if (endSeconds === null) return row.skip('unreadable', 'end_time');
    if (!headwaySeconds) return row.skip('unreadable', 'headway_secs');
    const byStart = getOrCreate(byTrip, trip, () => new Map());
    if (byStart.has(startSeconds)) return row.skip('repeated', 'start_time');
    byStart.set(startSeconds, {
      startSeconds,
      endSeconds,
      headwaySeconds,
      exactTimes: row.flag('exact_times') === true,
    });
  });
  reader.findings.refuseIfMostlyUnreadable('frequencies.txt', rowCount, TIME_ADVICE);
  return [...byTrip].map(([trip, byStart]) => [
    trip,
    [...byStart.values()].sort((a, b) => a.startSeconds - b.startSeconds),
  ]);
}
