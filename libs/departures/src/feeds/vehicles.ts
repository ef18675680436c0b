import { groupBy } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { OCCUPANCIES, STOP_STATUSES, tripNameOf, type Vehicle } from '@linepulse/model';
import { planOf, type Timetables } from '@linepulse/timetable';
import type { transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { asKnown, isKnownLine } from './known.ts';
import { descriptorOf, uniqueIds } from './message.ts';

/** Two feeds may tell of one vehicle, or use one id for two. */
const mayBeSame = (a: Vehicle, b: Vehicle): boolean =>
  !a.trip || !b.trip || tripNameOf(a.trip) === tripNameOf(b.trip) || isNear(a, b);

const NEAR_METRES = 1_000;

function isNear({ lat, lon }: Vehicle, other: Vehicle): boolean {
  if (lat === null || lon === null || other.lat === null || other.lon === null) return true;
  return metresBetween({ lat, lon }, { lat: other.lat, lon: other.lon }) < NEAR_METRES;
}

/** The newest word on each vehicle. */
function withoutRepeats(vehicles: readonly Vehicle[]): Vehicle[] {
  return [...groupBy(vehicles, ({ key }) => key).values()].flatMap((namesakes) => {
    const newestFirst = namesakes.toSorted((a, b) => (b.time ?? 0) - (a.time ?? 0));
    return namesakes.filter((vehicle) => newestFirst.find((other) => mayBeSame(vehicle, other)) === vehicle);
  });
}

/** What it says of its stop, as far as the timetable agrees. */
function stopOf({ trip, stop, stopSequence, stopStatus }: Vehicle, around: Timetables) {
  const pattern = trip && planOf(trip, around)?.planned.pattern;
  const planned = pattern && stopSequence !== null ? pattern.stopIds[pattern.sequences.indexOf(stopSequence)] : stop;
  const [timetable] = around.inUse;
  const isStop = !timetable?.stops.size || around.inUse.some(({ stops }) => stops.get(stop ?? '')?.locationType === 0);
  const stopId = isStop ? stop : null;
  const currentStopSequence = planned !== undefined && planned === (stopId ?? planned) ? stopSequence : null;
  const hasStatus = stopStatus !== null && (stopId ?? currentStopSequence) !== null;
  return { stopId, currentStopSequence, currentStatus: hasStatus ? STOP_STATUSES.indexOf(stopStatus) : null };
}

/** @param vehicles those of the first feed first */
export function* vehicleEntities(
  vehicles: readonly Vehicle[],
  around: Timetables,
  time: number,
): Iterable<Rt.IFeedEntity> {
  const unique = uniqueIds();
  for (const vehicle of withoutRepeats(vehicles)) {
    const trip = vehicle.trip && asKnown(vehicle.trip, around);
    const { line, lat, lon, speed, bearing, occupancy } = vehicle;
    const id = unique(vehicle.key);
    yield {
      id,
      vehicle: {
        vehicle: { id, label: vehicle.label },
        trip: trip
          ? descriptorOf(trip, around)
          : line === null || !isKnownLine(line, around)
            ? null
            : { routeId: line },
        position: lat === null || lon === null ? null : { latitude: lat, longitude: lon, speed, bearing },
        timestamp: vehicle.time === null ? null : Math.min(vehicle.time, time),
        ...stopOf(vehicle, around),
        occupancyStatus: occupancy === null ? null : OCCUPANCIES.indexOf(occupancy),
        occupancyPercentage: vehicle.occupancyPercent,
      },
    };
  }
}
