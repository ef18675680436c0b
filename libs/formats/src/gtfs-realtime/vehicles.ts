import { joinKey, type StopStatus, type Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { descriptorOf } from './decode/from-bindings.ts';
import { checkedId, instant, sent } from './decode/values.ts';
import { countBy } from './repeats.ts';
import { identifyTrip } from './trips/identify.ts';

const STOP_STATUSES: StopStatus[] = ['incoming', 'stopped', 'in-transit'];

export interface VehicleReading {
  /** Its key is the vehicle id, or empty until `keyVehicles` has seen the whole snapshot. */
  vehicle: Vehicle;
  entityId: string;
  isUnmatched: boolean;
}

/** The 60.17 that the publisher meant, not the 60.16999816894531 that a 32-bit float makes of it. */
function shortestDecimal(float: number | null): number | null {
  if (float === null) return null;
  for (let scale = 1; scale <= 1e8; scale *= 10) {
    const rounded = Math.round(float * scale) / scale;
    if (Math.fround(rounded) === float) return rounded;
  }
  return float;
}

const upTo = (max: number, value: number | null): number | null =>
  value !== null && value >= 0 && value <= max ? shortestDecimal(value) : null;

export function readVehicle(
  message: Rt.IVehiclePosition,
  entityId: string,
  time: number,
  timetables: readonly Timetable[],
): VehicleReading {
  const vehicleId = checkedId(sent(message.vehicle, 'id'));
  const trip = message.trip ? descriptorOf(message.trip) : null;
  // A position shows the trip under way now, which dates it as well as a stop time would.
  const identity = trip && identifyTrip({ trip, properties: null, vehicleId }, { time, kind: 'stop-time' }, timetables);
  const stopSequence = sent(message, 'currentStopSequence');
  const pattern = identity?.match?.planned.pattern;
  const plannedStop = stopSequence === null ? undefined : pattern?.stops[pattern.sequences.indexOf(stopSequence)];
  const vehicle: Vehicle = {
    key: vehicleId ?? '',
    label: checkedId(sent(message.vehicle, 'label')),
    lat: shortestDecimal(sent(message.position, 'latitude')),
    lon: shortestDecimal(sent(message.position, 'longitude')),
    speed: upTo(Number.MAX_VALUE, sent(message.position, 'speed')),
    bearing: upTo(360, sent(message.position, 'bearing')),
    time: instant(sent(message, 'timestamp')),
    line: identity?.instance.line ?? trip?.routeId ?? null,
    trip: identity?.instance ?? null,
    stop: checkedId(sent(message, 'stopId')) ?? plannedStop?.id ?? null,
    stopSequence,
    stopStatus: STOP_STATUSES[sent(message, 'currentStatus') ?? -1] ?? null,
    occupancy: null,
    occupancyPercent: null,
    delay: null,
    lineName: null,
    headsign: null,
  };
  return { vehicle, entityId, isUnmatched: identity?.isUnmatched ?? false };
}

function preferredKey({ vehicle: { key, label, trip }, entityId }: VehicleReading): string {
  if (key !== '') return key;
  return label === null ? entityId : `${joinKey(label)}~${trip?.key ?? ''}`;
}

/**
 * Keys the vehicles that have no id. A label without a trip, or an entity id, is too weak a name to call two
 * vehicles one, so where such a name repeats, everything known about each goes into its key.
 */
export function keyVehicles(readings: VehicleReading[]): void {
  const nameless = readings.filter(({ vehicle }) => vehicle.key === '');
  if (nameless.length === 0) return;
  const uses = countBy(readings, preferredKey);
  for (const reading of nameless) {
    const { vehicle, entityId } = reading;
    const key = preferredKey(reading);
    const isSure = (vehicle.label !== null && vehicle.trip !== null) || (key !== '' && uses.get(key) === 1);
    vehicle.key = isSure ? key : `${joinKey(entityId, vehicle.label)}~${vehicle.trip?.key ?? ''}`;
  }
}
