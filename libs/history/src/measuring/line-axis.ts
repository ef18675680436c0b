import { at, range } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import type { Timetable } from '@linepulse/timetable';
import { routeOf } from '@linepulse/tracking';
import type { DayTrip } from './day-trip.ts';

/** A place on the line. A loop comes to one station at two of them. */
export interface AxisStop {
  stop: string;
  station: string;
  metres: number;
}

/** One direction of a line, with all its variants laid along one scale. */
interface LineAxis {
  stops: AxisStop[];
  /** False where stops have no position, and are spaced evenly instead. */
  isToScale: boolean;
  /** The index in `stops` of each of a trip's calls. */
  placesOf(dayTrip: DayTrip): number[];
}

const EVEN_SPACING_METRES = 500;

/** How far along its way each stop of a trip is. Null if one of them has no position. */
export function metresAlong({ course, stops }: DayTrip, timetable: Timetable | null): number[] | null {
  if (course) {
    const route = routeOf({ timetable: course.timetable, planned: course.trip, dayStart: null });
    return route && range(route.lastCall + 1).map((call) => route.metresOf(call));
  }
  const places = stops.flatMap(({ id }) => {
    const { lat = null, lon = null } = timetable?.stops.get(id) ?? {};
    return lat === null || lon === null ? [] : { lat, lon };
  });
  if (places.length < stops.length) return null;
  let metres = 0;
  return places.map((place, index) => {
    metres += metresBetween(places[index - 1] ?? place, place);
    return metres;
  });
}

/** For each station of a variant, the stop of the axis that it is: the longest run that the two have in common. */
function align(stations: string[], axis: AxisStop[]): (AxisStop | undefined)[] {
  const common = range(stations.length + 1).map(() => new Int32Array(axis.length + 1));
  const best = (call: number, place: number) => at(at(common, call), place);
  const isSame = (call: number, place: number) => stations[call] === axis[place]?.station;
  for (let call = stations.length - 1; call >= 0; call--) {
    for (let place = axis.length - 1; place >= 0; place--) {
      const without = Math.max(best(call + 1, place), best(call, place + 1));
      at(common, call)[place] = isSame(call, place) ? best(call + 1, place + 1) + 1 : without;
    }
  }
  let place = 0;
  return stations.map((_, call) => {
    while (place < axis.length && !isSame(call, place) && best(call, place + 1) > best(call + 1, place)) place++;
    return place < axis.length && isSame(call, place) ? axis[place++] : undefined;
  });
}

/** Puts the stops that a variant adds between those that it shares, in proportion, or beyond them at their distance. */
function addVariant(axis: AxisStop[], { stops }: DayTrip, metres: number[]): AxisStop[] {
  const shared = align(
    stops.map(({ station }) => station),
    axis,
  );
  const anchors = shared.flatMap((stop, call) => (stop ? { call, own: at(metres, call), onAxis: stop.metres } : []));
  const end = axis.at(-1)?.metres ?? 0;
  const placed = stops.map(({ id, station }, call): AxisStop => {
    const [before, after] = [anchors.findLast((one) => one.call < call), anchors.find((one) => one.call > call)];
    const scale =
      before && after && after.own > before.own ? (after.onAxis - before.onAxis) / (after.own - before.own) : 1;
    const { own, onAxis } = before ?? after ?? { own: 0, onAxis: end };
    return shared[call] ?? { stop: id, station, metres: onAxis + (at(metres, call) - own) * scale };
  });
  axis.push(...placed.filter((_, call) => !shared[call]));
  axis.sort((a, b) => a.metres - b.metres);
  return placed;
}

const variantOf = ({ stops }: DayTrip): string => JSON.stringify(stops.map(({ station }) => station));

/** @param dayTrips of one line and direction */
export function lineAxisOf(dayTrips: readonly DayTrip[], timetable: Timetable | null): LineAxis {
  // The plan sets the scale where there is one, and the longest variant before the others.
  const ranked = dayTrips.toSorted((a, b) => Number(!a.course) - Number(!b.course) || b.stops.length - a.stops.length);
  const stops: AxisStop[] = [];
  const variants = new Map<string, AxisStop[]>();
  let isToScale = true;
  for (const dayTrip of ranked) {
    if (variants.has(variantOf(dayTrip))) continue;
    const metres = metresAlong(dayTrip, timetable);
    if (variants.size === 0) isToScale = metres !== null;
    const spacing = (isToScale && metres) || dayTrip.stops.map((_, call) => call * EVEN_SPACING_METRES);
    variants.set(variantOf(dayTrip), addVariant(stops, dayTrip, spacing));
  }
  const start = stops[0]?.metres ?? 0;
  for (const stop of stops) stop.metres = Math.round(stop.metres - start);
  const placesOf = (dayTrip: DayTrip) => variants.get(variantOf(dayTrip))?.map((stop) => stops.indexOf(stop)) ?? [];
  return { stops, isToScale, placesOf };
}
