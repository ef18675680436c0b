import { at } from '@linepulse/base';
import { findTripByStart, isImplausible, parseStartDate, type TripMatch } from '@linepulse/formats/gtfs-realtime';
import {
  DAY,
  type HfpCall,
  type HfpJourney,
  type HfpProgress,
  secondsOfGtfsTime,
  serviceDayStart,
} from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { Message } from './message.ts';

const END_OF_LINE = 'EOL';
/** Vehicles number the variants of a route, as in `1816 3` and `3001Z3`, where HSL's timetable has `1816` and `3001Z`. */
const ROUTE_VARIANT = /^(\w{4}[A-Z ])\d$/;
/** Several times the journeys that ten Helsinkis have under way. */
const MAX_REMEMBERED = 100_000;

export interface Journey {
  named: HfpJourney;
  match: TripMatch | null;
  /** Where it was last heading. Nearly every message says the same, and looking a stop up is slow. */
  heading: { stop: string; station: string; stage: HfpProgress[0] } | null;
  /** The number of the last review that has counted it. */
  notedIn: number;
}

/** Finds the journeys that messages name in a set of timetables, and remembers them. */
export class Journeys {
  readonly #known = new Map<string, Journey>();

  /** @param timeZone that of `start`, where no timetable gives one */
  constructor(
    readonly timetables: readonly Timetable[],
    private readonly timeZone: string,
  ) {}

  /** Null if the day or the start is malformed. */
  of(message: Message): Journey | null {
    const name = `${message.operatingDay}\n${message.start}\n${message.direction}\n${message.line}`;
    const known = this.#known.get(name);
    if (known && Math.abs(message.timeMs / 1000 - known.named[4]) < DAY / 2) return known;
    const journey = this.#find(message);
    if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
    if (journey) this.#known.set(name, journey);
    return journey;
  }

  #lineOf(route: string): string {
    const isKnown = (line: string) => this.timetables.some(({ lines }) => lines.has(line));
    return [route, route.replace(ROUTE_VARIANT, '$1').trim()].find(isKnown) ?? route;
  }

  #find({ line: route, direction, operatingDay, start, timeMs }: Message): Journey | null {
    const line = this.#lineOf(route);
    const serviceDate = parseStartDate(operatingDay);
    const clockSeconds = secondsOfGtfsTime(start);
    if (serviceDate === null || clockSeconds === null) return null;
    const dayStart = serviceDayStart(serviceDate, this.timetables[0]?.timeZone ?? this.timeZone);
    // `start` wraps at midnight where GTFS counts on, and only the vehicle's time tells 01:10 from 25:10.
    const hasWrapped = clockSeconds < DAY && timeMs / 1000 - (dayStart + clockSeconds) >= DAY / 2;
    const startSeconds = clockSeconds + (hasWrapped ? DAY : 0);
    const match = findTripByStart(this.timetables, { line, direction, serviceDate, startSeconds });
    const [tripId, timetableId] = match ? [match.planned.id, match.timetable.id] : [null, null];
    return {
      match,
      heading: null,
      notedIn: 0,
      named: [line, direction, serviceDate, startSeconds, dayStart + startSeconds, tripId, timetableId],
    };
  }

  progressOf({ nextStop, delay }: Message, journey: Journey): HfpProgress {
    if (nextStop === END_OF_LINE) return ['finished', null, null, isImplausible(delay) ? null : delay];
    if (isImplausible(delay)) return ['implausible', null, null, null];
    if (nextStop === null) return ['unknown', null, null, delay];
    if (journey.heading?.stop !== nextStop) journey.heading = this.#headingFor(nextStop, journey.match);
    return [journey.heading.stage, nextStop, journey.heading.station, delay];
  }

  #headingFor(stop: string, match: TripMatch | null): NonNullable<Journey['heading']> {
    const station = this.#stationOf(stop, match);
    if (!match) return { stop, station, stage: 'unknown' };
    return { stop, station, stage: station === at(match.planned.pattern.stops, 0).station ? 'origin' : 'onward' };
  }

  /** Of several calls at a station, as on a loop, the one planned nearest to the message's own planned time. */
  callOf(stop: string, { plannedTime, timeMs, delay }: Message, { match, named }: Journey): HfpCall {
    const asSent: HfpCall = [stop, null, plannedTime];
    if (!match) return asSent;
    const { pattern, departures } = match.planned;
    const [, , , startSeconds, plannedStart] = named;
    const secondsIntoDay = (plannedTime ?? timeMs / 1000 - (delay ?? 0)) - plannedStart + startSeconds;
    const distance = (call: number) => Math.abs(at(departures, call) - secondsIntoDay);
    const station = this.#stationOf(stop, match);
    const [call] = [...pattern.stops.keys()]
      .filter((index) => at(pattern.stops, index).station === station)
      .sort((one, other) => distance(one) - distance(other));
    return call === undefined ? asSent : [at(pattern.stops, call).id, at(pattern.sequences, call), plannedTime];
  }

  #stationOf(stop: string, match: TripMatch | null): string {
    return (match?.timetable ?? this.timetables[0])?.stops.get(stop)?.station ?? stop;
  }
}
