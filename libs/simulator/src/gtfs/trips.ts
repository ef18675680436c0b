import { at, range } from '@linepulse/base';
import { gtfsTime } from '@linepulse/model';
import type { Line } from '../network/network.ts';
import type { Pattern } from '../network/patterns.ts';
import { type Block, SERVICES, tripIdOf, tripsOf } from '../operations/schedule.ts';

export type Row = (string | number)[];

export const hasShape = (line: Line): boolean => !line.mess.includes('noShape');
export const shapeIdOf = (line: Line, { direction }: Pattern): string =>
  hasShape(line) ? `${line.name}-${direction}` : '';

/** Every trip of the timetable. A frequency-based line lists only its first round, as the template. */
function* listedTrips(blocks: Block[]) {
  for (const block of blocks) {
    const { line, turn } = block;
    if (line.byFrequency && turn > 0) continue;
    for (const service of SERVICES) {
      const trips = tripsOf(block, service).slice(0, line.byFrequency ? line.patterns.length : undefined);
      for (const trip of trips) yield { id: tripIdOf(line, service, trip), block, service, ...trip };
    }
  }
}

export function* tripRows(blocks: Block[]): Generator<Row> {
  for (const { id, block, service, pattern } of listedTrips(blocks)) {
    const { line, turn } = block;
    const blockId = line.byFrequency ? '' : `${line.name}-${service.id}-block-${turn + 1}`;
    yield [line.id, service.id, id, pattern.headsign, pattern.direction, blockId, shapeIdOf(line, pattern)];
  }
}

export function* stopTimeRows(blocks: Block[]): Generator<Row> {
  // Formatting each time once halves the cost of a large timetable.
  const times: string[] = [];
  const time = (seconds: number) => {
    while (times.length <= seconds) times.push(gtfsTime(times.length));
    return at(times, seconds);
  };
  for (const { id, block, pattern, startSeconds } of listedTrips(blocks)) {
    for (const { arrival, departure, platform, sequence, metres, isTimepoint } of pattern.stops) {
      const [arrivalTime, departureTime] = [time(startSeconds + arrival), time(startSeconds + departure)];
      const travelled = hasShape(block.line) ? Math.round(metres * 10) / 10 : '';
      yield [id, arrivalTime, departureTime, platform.id, sequence, travelled, Number(isTimepoint)];
    }
  }
}

/** Groups ascending start times into stretches of one headway. */
function* stretches(starts: number[]): Generator<{ from: number; until: number; headway: number }> {
  const gaps = range(starts.length).map((index) => {
    const next = Math.min(index + 1, starts.length - 1);
    return at(starts, next) - at(starts, next - 1);
  });
  let first = 0;
  for (const [index, headway] of gaps.entries()) {
    if (gaps[index + 1] === headway) continue;
    // With exact times, GTFS wants the end after the last start and before the one that would follow it.
    yield { from: at(starts, first), until: at(starts, index) + headway - 1, headway };
    first = index + 1;
  }
}

export function* frequencyRows(lines: Line[], blocks: Block[]): Generator<Row> {
  for (const line of lines.filter(({ byFrequency }) => byFrequency)) {
    for (const service of SERVICES) {
      const trips = blocks.filter((block) => block.line === line).flatMap((block) => tripsOf(block, service));
      for (const pattern of line.patterns) {
        const starts = trips.filter((trip) => trip.pattern === pattern).map(({ startSeconds }) => startSeconds);
        for (const { from, until, headway } of stretches(starts.sort((a, b) => a - b))) {
          yield [tripIdOf(line, service, { pattern, startSeconds: from }), gtfsTime(from), gtfsTime(until), headway, 1];
        }
      }
    }
  }
}
