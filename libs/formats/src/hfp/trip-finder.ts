import { at } from '@linepulse/base';
import { DAY, isImplausible, parseStartDate, secondsOfGtfsTime, serviceDayStart } from '@linepulse/model';
import { findTripByStart, type Timetable, type TripMatch } from '@linepulse/timetable';
import { END_OF_LINE, type Message } from './message.ts';
import type { HfpCall, HfpTrip, Stage } from './report.ts';

/** Vehicles number the variants of a route, as in `1816 3` and `3001Z3`, where HSL's timetable has `1816` and `3001Z`. */
const ROUTE_VARIANT = /^(\w{4}[A-Z ])\d$/;
/** Several times the trips that ten Helsinkis have under way. */
const MAX_REMEMBERED = 100_000;

interface Heading {
  stop: string | null;
  station: string | null;
  stage: Stage;
}

const nowhere = (stage: Stage): Heading => ({ stop: null, station: null, stage });

export interface FoundTrip {
  trip: HfpTrip;
  match: TripMatch | null;
  /** Where it was last heading. Nearly every message says the same, and looking a stop up is slow. */
  heading: Heading;
  /** The number of the last review that has counted it. */
  notedIn: number;
}

/** Finds the trips that messages name in a set of timetables, and remembers them. */
export class TripFinder {
  readonly #known = new Map<string, FoundTrip>();

  /** @param timeZone that of `start`, where no timetable gives one */
  constructor(
    readonly timetables: readonly Timetable[],
    private readonly timeZone: string,
  ) {}

  /** Null if the day or the start is malformed. */
  of(message: Message): FoundTrip | null {
    const name = `${message.operatingDay}\n${message.start}\n${message.direction}\n${message.route}`;
    const known = this.#known.get(name);
    if (known && Math.abs(message.timeMs / 1000 - known.trip.plannedStart) < DAY / 2) return known;
    const found = this.#find(message);
    if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
    if (found) this.#known.set(name, found);
    return found;
  }

  #lineOf(route: string): string {
    const isKnown = (line: string) => this.timetables.some(({ lines }) => lines.has(line));
    return [route, route.replace(ROUTE_VARIANT, '$1').trim()].find(isKnown) ?? route;
  }

  #find({ route, direction, operatingDay, start, timeMs }: Message): FoundTrip | null {
    const line = this.#lineOf(route);
    const serviceDate = parseStartDate(operatingDay);
    const clockSeconds = secondsOfGtfsTime(start);
    if (serviceDate === null || clockSeconds === null) return null;
    const dayStart = serviceDayStart(serviceDate, this.timetables[0]?.timeZone ?? this.timeZone);
    // `start` wraps at midnight where GTFS counts on, and only the vehicle's time tells 01:10 from 25:10.
    const hasWrapped = clockSeconds < DAY && timeMs / 1000 - (dayStart + clockSeconds) >= DAY / 2;
    const startSeconds = clockSeconds + (hasWrapped ? DAY : 0);
    const plannedStart = dayStart + startSeconds;
    const match = findTripByStart(this.timetables, { line, direction, serviceDate, startSeconds });
    const [tripId, timetableId] = match ? [match.planned.id, match.timetable.id] : [null, null];
    const trip = { line, direction, serviceDate, startSeconds, plannedStart, tripId, timetableId };
    return { trip, match, heading: nowhere('unknown'), notedIn: 0 };
  }

  headingOf({ nextStop: stop, delay }: Message, found: FoundTrip): Heading {
    if (stop === END_OF_LINE) return nowhere('finished');
    if (isImplausible(delay)) return nowhere('implausible');
    if (stop === null) return nowhere('unknown');
    if (found.heading.stop !== stop) {
      const station = this.#stationOf(stop, found.match);
      const origin = found.match?.planned.pattern.stops[0]?.station;
      found.heading = { stop, station, stage: !found.match ? 'unknown' : station === origin ? 'origin' : 'onward' };
    }
    return found.heading;
  }

  /** Of several calls at a station, as on a loop, the one planned nearest to the message's own planned time. */
  callOf(stop: string, { plannedTime, timeMs, delay }: Message, { match, trip }: FoundTrip): HfpCall {
    const asSent = { stop, sequence: null, plannedTime };
    if (!match) return asSent;
    const { pattern, departures } = match.planned;
    const secondsIntoDay = (plannedTime ?? timeMs / 1000 - (delay ?? 0)) - trip.plannedStart + trip.startSeconds;
    const distance = (call: number) => Math.abs(at(departures, call) - secondsIntoDay);
    const station = this.#stationOf(stop, match);
    const [call] = [...pattern.stops.keys()]
      .filter((index) => at(pattern.stops, index).station === station)
      .sort((one, other) => distance(one) - distance(other));
    if (call === undefined) return asSent;
    return { stop: at(pattern.stops, call).id, sequence: at(pattern.sequences, call), plannedTime };
  }

  #stationOf(stop: string, match: TripMatch | null): string {
    return (match?.timetable ?? this.timetables[0])?.stops.get(stop)?.station ?? stop;
  }
}
