import { at, getOrCreate, groupBy, range } from '@linepulse/base';
import { serviceRunsOn } from './calendar.ts';
import { type Content, NONE, type Service, TIMINGS, UNITS_PER_DEGREE } from './content.ts';
import { listAt } from './packed.ts';
import { StopIndex } from './stop-index.ts';
import {
  ACCESSES,
  type Frequency,
  type Line,
  type Pattern,
  type PlannedTrip,
  type Stop,
  type Timetable,
} from './timetable.ts';

const NO_FREQUENCIES: readonly Frequency[] = [];

const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));
const indexes = (ids: string[]) => new Map(ids.map((id, index) => [id, index]));

interface MadeTrip extends PlannedTrip {
  index: number;
  /** The one that `tripInTurn` found after it last time. */
  next: MadeTrip | undefined;
}

/** Makes a trip's objects when it is first asked for: most trips of a timetable are not running today. */
export class PackedTimetable implements Timetable {
  readonly timeZone;
  readonly agencies;
  readonly lines: ReadonlyMap<string, Line>;
  readonly stops: ReadonlyMap<string, Stop>;
  readonly tripCount;
  readonly stopTimeCount;
  readonly dates;
  readonly findings;

  readonly #lastAnswers = new Map<object, { serviceDate: string; runs: boolean }>();
  readonly #services: Map<string, Service>;
  readonly #frequencies: Map<number, Frequency[]>;
  readonly #trips = new Map<string, MadeTrip>();
  readonly #durations = new Map<number, number>();
  readonly #patterns = new Map<number, Pattern>();
  readonly #startsOfLines = new Map<string, Map<number, number[]>>();
  #lastInTurn: MadeTrip | undefined;
  #stopIndex?: StopIndex;
  #tripIndexes?: Map<string, number>;
  #shapeIndexes?: Map<string, number>;
  #tripsOfLines?: Map<string, number[]>;

  constructor(
    readonly id: string,
    readonly content: Content,
  ) {
    this.timeZone = content.timeZone;
    this.agencies = content.agencies;
    this.lines = byId(content.lines);
    this.stops = byId(content.stops);
    this.tripCount = content.trips.ids.length;
    this.stopTimeCount = content.stopTimes.count;
    this.dates = content.dates;
    this.findings = content.findings;
    this.#services = byId(content.services);
    this.#frequencies = new Map(content.frequencies);
  }

  trip(id: string): MadeTrip | undefined {
    const known = this.#trips.get(id);
    if (known) return known;
    const index = this.indexOfTrip(id);
    return index === undefined ? undefined : this.#tripAt(index);
  }

  tripInTurn(id: string): PlannedTrip | undefined {
    const last = this.#lastInTurn;
    const trip = last?.next?.id === id ? last.next : this.trip(id);
    if (last && trip && last.next !== trip) last.next = trip;
    this.#lastInTurn = trip ?? last;
    return trip;
  }

  indexOfTrip(id: string): number | undefined {
    if (this.#lastInTurn?.id === id) return this.#lastInTurn.index;
    this.#tripIndexes ??= indexes(this.content.trips.ids);
    return this.#tripIndexes.get(id);
  }

  tripsOfLine(line: string): readonly PlannedTrip[] {
    return this.#indexesOfLine(line).map((index) => this.#tripAt(index));
  }

  variantsOfLine(line: string): readonly PlannedTrip[] {
    const { trips, shapes, stopTimes } = this.content;
    const variantOf = (trip: number) =>
      `${shapes.pathOfShape[at(trips.shapes, trip)]} ${stopTimes.patternOfTrip[trip]}`;
    return [...groupBy(this.#indexesOfLine(line), variantOf).values()].map((alike) => this.#tripAt(at(alike, 0)));
  }

  tripsOnDay(line: string, serviceDate: string): readonly PlannedTrip[] {
    const { services, trips } = this.content;
    const running = new Map<number, boolean>();
    const runs = (service: number) =>
      getOrCreate(running, service, () => serviceRunsOn(at(services, service), serviceDate));
    return this.#indexesOfLine(line)
      .filter((index) => runs(at(trips.services, index)))
      .map((index) => this.#tripAt(index));
  }

  tripsStarting(line: string, startSeconds: number): readonly PlannedTrip[] {
    if (!this.lines.has(line) || startSeconds === NONE) return [];
    const byStart = getOrCreate(this.#startsOfLines, line, () =>
      groupBy(this.#indexesOfLine(line), (index) => at(this.content.stopTimes.startOfTrip, index)),
    );
    return byStart.get(startSeconds)?.map((index) => this.#tripAt(index)) ?? [];
  }

  indexesUnderWay(serviceDate: string, fromSeconds: number, toSeconds: number): number[] {
    const { trips, services, stopTimes } = this.content;
    const runs = services.map((service) => serviceRunsOn(service, serviceDate));
    const underWay: number[] = [];
    for (let index = 0; index < this.tripCount; index++) {
      const start = at(stopTimes.startOfTrip, index);
      if (start === NONE || start > fromSeconds || !runs[at(trips.services, index)]) continue;
      if (start + this.#durationOf(index) >= toSeconds && !this.#frequencies.has(index)) underWay.push(index);
    }
    return underWay;
  }

  tripsAtStation(station: string, serviceDate: string, fromSeconds: number, toSeconds: number): readonly PlannedTrip[] {
    const { trips, services, stopTimes } = this.content;
    const isInSpan = (index: number) => {
      const start = at(stopTimes.startOfTrip, index);
      if (start === NONE) return false;
      return this.#frequencies.has(index) || (start <= toSeconds && start + this.#durationOf(index) >= fromSeconds);
    };
    this.#stopIndex ??= new StopIndex(this.content);
    return this.#stopIndex
      .tripsAt(station)
      .filter((index) => isInSpan(index) && serviceRunsOn(at(services, at(trips.services, index)), serviceDate))
      .map((index) => this.#tripAt(index));
  }

  linesAt(stop: string): string[] {
    this.#stopIndex ??= new StopIndex(this.content);
    return this.#stopIndex.linesAt(stop);
  }

  runsOn(trip: PlannedTrip, serviceDate: string): boolean {
    const service = this.#services.get(trip.serviceId);
    if (service === undefined) return false;
    // Every trip of every snapshot asks, and nearly all about the same day.
    let last = this.#lastAnswers.get(service);
    if (last?.serviceDate !== serviceDate) {
      last = { serviceDate, runs: serviceRunsOn(service, serviceDate) };
      this.#lastAnswers.set(service, last);
    }
    return last.runs;
  }

  shape(id: string): ArrayLike<number> | undefined {
    const { ids, paths, pathOfShape } = this.content.shapes;
    this.#shapeIndexes ??= indexes(ids);
    const index = this.#shapeIndexes.get(id);
    const path = index === undefined ? [] : listAt(paths, at(pathOfShape, index));
    return path.length > 0 ? new Float64Array(path).map((units) => units / UNITS_PER_DEGREE) : undefined;
  }

  #durationOf(trip: number): number {
    const { profileOfTrip, profiles } = this.content.stopTimes;
    const profile = at(profileOfTrip, trip);
    return getOrCreate(this.#durations, profile, () => listAt(profiles, profile).at(-2) ?? 0);
  }

  #indexesOfLine(line: string): number[] {
    const { lines, trips } = this.content;
    this.#tripsOfLines ??= groupBy(range(this.tripCount), (index) => at(lines, at(trips.lines, index)).id);
    return this.#tripsOfLines.get(line) ?? [];
  }

  #tripAt(index: number): MadeTrip {
    return getOrCreate(this.#trips, at(this.content.trips.ids, index), () => {
      const { trips, lines, services, shapes, stopTimes } = this.content;
      const direction = at(trips.directions, index);
      const start = at(stopTimes.startOfTrip, index);
      const profile = listAt(stopTimes.profiles, at(stopTimes.profileOfTrip, index));
      const pattern = this.#patternOfTrip(index);
      return {
        id: at(trips.ids, index),
        line: at(lines, at(trips.lines, index)).id,
        direction: direction === NONE ? null : direction,
        headsign: trips.labels[at(trips.headsigns, index)] ?? null,
        serviceId: at(services, at(trips.services, index)).id,
        shapeId: shapes.ids[at(trips.shapes, index)] ?? null,
        blockId: trips.labels[at(trips.blocks, index)] ?? null,
        frequencies: this.#frequencies.get(index) ?? NO_FREQUENCIES,
        pattern,
        arrivals: pattern.stops.map((_, call) => start + at(profile, 2 * call)),
        departures: pattern.stops.map((_, call) => start + at(profile, 2 * call + 1)),
        index,
        next: undefined,
      };
    });
  }

  #patternOfTrip(trip: number): Pattern {
    const { patterns, patternOfTrip, boarding } = this.content.stopTimes;
    const [index, boardingIndex] = [at(patternOfTrip, trip), boarding?.listOfTrip[trip] ?? 0];
    return getOrCreate(this.#patterns, index + boardingIndex * patterns.starts.length, () => {
      const packed = listAt(patterns, index);
      const boards = boarding ? listAt(boarding.lists, boardingIndex) : [];
      const calls = range(packed.length / 3);
      const stops = calls.map((call) => at(this.content.stops, at(packed, 3 * call)));
      return {
        stops,
        // Copied, so that they lie together in memory.
        stopIds: structuredClone(stops.map(({ id }) => id)),
        sequences: calls.map((call) => at(packed, 3 * call + 1)),
        timings: calls.map((call) => at(TIMINGS, at(packed, 3 * call + 2))),
        pickups: calls.map((call) => at(ACCESSES, boards[3 * call] ?? 0)),
        dropOffs: calls.map((call) => at(ACCESSES, boards[3 * call + 1] ?? 0)),
        headsigns: calls.map((call) => boarding?.headsigns[at(boards, 3 * call + 2)] ?? null),
      };
    });
  }
}
