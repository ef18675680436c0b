import type { Finding, Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { VehicleReading } from '../vehicles.ts';
import { findingOf } from './finding.ts';

const CELL_DEGREES = 0.25;
/** 144 km/h, which only trains reach. */
const FASTEST_ROAD_METRES_PER_SECOND = 40;
/** In km/h, about this share of a moving fleet shows more than 40 even in a city. */
const TOO_FAST_SHARE = 0.15;

const cellOf = (lat: number, lon: number): number =>
  Math.floor(lat / CELL_DEGREES) * 10_000 + Math.floor(lon / CELL_DEGREES);

const servedCells = new WeakMap<Timetable, Set<number>>();

/** Whether a stop lies within some tens of kilometres. True if the timetable places no stop, as nothing can be told. */
function isNearStops(timetable: Timetable, lat: number, lon: number): boolean {
  let cells = servedCells.get(timetable);
  if (!cells) {
    const stops = [...timetable.stops.values()];
    cells = new Set(
      stops.flatMap((stop) => (stop.lat === null || stop.lon === null ? [] : cellOf(stop.lat, stop.lon))),
    );
    servedCells.set(timetable, cells);
  }
  const steps = [0, -CELL_DEGREES, CELL_DEGREES];
  return cells.size === 0 || steps.some((north) => steps.some((east) => cells.has(cellOf(lat + north, lon + east))));
}

function farFromStops(placed: Vehicle[], timetable: Timetable): Finding[] {
  const isNear = (lat: number | null, lon: number | null) => isNearStops(timetable, lat ?? 0, lon ?? 0);
  const far = placed.filter(({ lat, lon }) => !isNear(lat, lon));
  if (far.length * 2 <= placed.length) return [];
  const swapped = far.filter(({ lat, lon }) => isNear(lon, lat));
  const place = ({ key, lat, lon }: Vehicle) => `vehicle ${key} at latitude ${lat}, longitude ${lon}`;
  if (swapped.length * 2 > far.length) {
    const message = 'Most vehicles are far from all stops: latitude and longitude are likely swapped. Swap them back.';
    return findingOf('swapped-coordinates', swapped, message, place);
  }
  const message = 'Most vehicles are far from all stops. Check that the timetable belongs to this feed.';
  return findingOf('far-from-stops', far, message, place);
}

function tooFast(vehicles: Vehicle[], timetable: Timetable | undefined): Finding[] {
  const moving = vehicles.filter(({ speed, line }) => speed && timetable?.lines.get(line ?? '')?.mode !== 'rail');
  const fast = moving.filter(({ speed }) => (speed ?? 0) > FASTEST_ROAD_METRES_PER_SECOND);
  return findingOf(
    'speeds-too-high',
    fast.length >= TOO_FAST_SHARE * moving.length ? fast : [],
    'Many speeds are above 40 m/s. Unless these are trains, the feed likely sends km/h. Send metres a second.',
    ({ key, speed }) => `vehicle ${key}, speed ${speed}`,
  );
}

export function vehicleFindings(readings: VehicleReading[], [timetable]: readonly Timetable[]): Finding[] {
  const vehicles = readings.map(({ vehicle }) => vehicle);
  return [
    ...(timetable
      ? farFromStops(
          vehicles.filter(({ lat }) => lat !== null),
          timetable,
        )
      : []),
    ...tooFast(vehicles, timetable),
    ...findingOf(
      'no-coordinates',
      vehicles.filter(({ lat }) => lat === null),
      'Vehicles without coordinates cannot be shown on the map. Send position with each.',
      ({ key }) => `vehicle ${key}`,
    ),
    ...findingOf(
      'unmatched-vehicles',
      readings.filter(({ isUnmatched }) => isUnmatched),
      'Vehicles name trips that are not in the timetable with stop times. Check for a newer or fuller timetable.',
      ({ vehicle }) => `vehicle ${vehicle.key} on trip ${vehicle.trip?.tripId ?? vehicle.trip?.key}`,
    ),
  ];
}
