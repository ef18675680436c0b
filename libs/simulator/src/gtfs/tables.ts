import { at, range } from '@linepulse/base';
import { toLonLat } from '../geography/plane.ts';
import { AGENCIES } from '../network/modes.ts';
import type { Line, Network } from '../network/network.ts';
import type { Station } from '../network/stations.ts';
import { type Block, SERVICES } from '../operations/schedule.ts';
import { frequencyRows, hasShape, type Row, shapeIdOf, stopTimeRows, tripRows } from './trips.ts';

export interface Table {
  /** Such as `stops.txt`. */
  file: string;
  columns: string[];
  /** Made as they are read, and readable once. */
  rows: Iterable<Row>;
}

const WEBSITE = 'https://port-alder.example';

function* stopRows(stations: Station[]): Generator<Row> {
  for (const { id, name, point, platforms } of stations) {
    yield [id, name, ...toLonLat(point), 1, '', ''];
    for (const platform of platforms) yield [platform.id, name, ...toLonLat(platform.point), 0, id, platform.code];
  }
}

function* shapeRows(lines: Line[]): Generator<Row> {
  for (const line of lines.filter(hasShape)) {
    for (const pattern of line.patterns) {
      const { points, metres } = pattern.shape;
      const id = shapeIdOf(line, pattern);
      yield* points.map((point, index) => [id, ...toLonLat(point), index + 1, at(metres, index).toFixed(1)]);
    }
  }
}

const table = (file: string, header: string, rows: Iterable<Row>): Table => ({
  file,
  columns: header.split(','),
  rows,
});

/** The calendar covers the year given and one on either side. */
export function timetableTables(
  { lines, stations }: Network,
  blocks: Block[],
  timeZone: string,
  year: number,
): Table[] {
  const dates = [`${year - 1}0101`, `${year + 1}1231`];
  const tables = [
    table(
      'agency.txt',
      'agency_id,agency_name,agency_url,agency_timezone,agency_lang',
      AGENCIES.map(({ id, name }) => [id, name, WEBSITE, timeZone, 'en']),
    ),
    table(
      'feed_info.txt',
      'feed_publisher_name,feed_publisher_url,feed_lang,feed_start_date,feed_end_date,feed_version',
      [['Linepulse simulator', WEBSITE, 'en', ...dates, year]],
    ),
    table(
      'calendar.txt',
      'service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date',
      SERVICES.map(({ id, weekdays }) => [id, ...range(7).map((day) => Number(weekdays.includes(day))), ...dates]),
    ),
    table(
      'routes.txt',
      'route_id,agency_id,route_short_name,route_long_name,route_type,route_color,route_text_color',
      lines.map(({ id, mode, name, longName, color }) => [
        id,
        mode.agency,
        name,
        longName,
        mode.routeType,
        color,
        labelColor(color),
      ]),
    ),
    table(
      'stops.txt',
      'stop_id,stop_name,stop_lon,stop_lat,location_type,parent_station,platform_code',
      stopRows(stations),
    ),
    table('shapes.txt', 'shape_id,shape_pt_lon,shape_pt_lat,shape_pt_sequence,shape_dist_traveled', shapeRows(lines)),
    table('trips.txt', 'route_id,service_id,trip_id,trip_headsign,direction_id,block_id,shape_id', tripRows(blocks)),
    table(
      'stop_times.txt',
      'trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled,timepoint',
      stopTimeRows(blocks),
    ),
  ];
  const frequencies = [...frequencyRows(lines, blocks)];
  if (frequencies.length === 0) return tables;
  return [...tables, table('frequencies.txt', 'trip_id,start_time,end_time,headway_secs,exact_times', frequencies)];
}

function labelColor(color: string): string {
  const channel = (index: number) => Number.parseInt(color.slice(2 * index, 2 * index + 2), 16);
  return 0.3 * channel(0) + 0.59 * channel(1) + 0.11 * channel(2) > 125 ? '000000' : 'FFFFFF';
}
