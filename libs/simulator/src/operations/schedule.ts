import { range } from '@linepulse/base';
import { DAY, gtfsTime, HOUR, MINUTE } from '@linepulse/model';
import { type Mess, messOfVehicle } from '../mess.ts';
import type { Line } from '../network/network.ts';
import type { Pattern } from '../network/patterns.ts';
import type { CityOptions } from '../options.ts';

export interface Service {
  id: string;
  /** Monday is 0. */
  weekdays: number[];
  /** Outside these seconds of the service day, every other vehicle rests. */
  busyFrom: number;
  busyUntil: number;
  /** How hard the rush hours bite, from 0 to 1. */
  rush: number;
}

export const WEEKDAY: Service = {
  id: 'weekday',
  weekdays: range(5),
  busyFrom: 5.5 * HOUR,
  busyUntil: 23 * HOUR,
  rush: 1,
};
export const WEEKEND: Service = { id: 'weekend', weekdays: [5, 6], busyFrom: 8 * HOUR, busyUntil: DAY, rush: 0.3 };
export const SERVICES = [WEEKDAY, WEEKEND];

export interface ServiceDay {
  /** `YYYYMMDD`. */
  date: string;
  /** Days since the epoch. */
  number: number;
  seed: number;
  /** The instant that its timetable counts from. */
  start: number;
  service: Service;
}

/** Each service day runs from this time to the same time on the next. */
export const HANDOVER_SECONDS = 4 * HOUR;

/** One vehicle's work for a day. */
export interface Block {
  /** Its place among all the blocks of the city. */
  number: number;
  line: Line;
  /** Its place among the blocks of its line. */
  turn: number;
  restsAtNight: boolean;
  mess: Mess;
}

export interface PlannedTrip {
  pattern: Pattern;
  startSeconds: number;
}

export function blocksOf(lines: Line[], { quietNights, mess, seed }: CityOptions): Block[] {
  return lines
    .flatMap((line) => range(line.fleet).map((turn) => ({ line, turn, restsAtNight: quietNights && turn % 2 === 1 })))
    .map((block, number) => ({ ...block, number, mess: messOfVehicle(mess, seed, number) }));
}

/** In order. The time that a round leaves over is shared between its layovers. */
export function tripsOf({ line, turn, restsAtNight }: Block, service: Service): PlannedTrip[] {
  const { patterns, fleet, headwaySeconds } = line;
  const roundSeconds = fleet * headwaySeconds;
  // Staggered, so that the lines do not all leave on the same minute.
  const first = HANDOVER_SECONDS + ((Number(line.id) * 7 * MINUTE) % headwaySeconds) + turn * headwaySeconds;
  const trips: PlannedTrip[] = [];
  for (let round = first; round < HANDOVER_SECONDS + DAY; round += roundSeconds) {
    if (restsAtNight && (round < service.busyFrom || round >= service.busyUntil)) continue;
    for (const pattern of patterns) {
      trips.push({ pattern, startSeconds: round + pattern.direction * MINUTE * Math.round(roundSeconds / 2 / MINUTE) });
    }
  }
  return trips;
}

/** The runs of a frequency-based line share one trip for each service and direction. */
export function tripIdOf(line: Line, service: Service, { pattern, startSeconds }: PlannedTrip): string {
  const template = `${line.name}-${service.id}-${pattern.direction}`;
  return line.byFrequency ? template : `${template}-${gtfsTime(startSeconds).slice(0, 5).replace(':', '')}`;
}
