import { joinKey, OCCUPANCIES, type StopStatus, type Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import type { z } from 'zod';
import { json } from './decode/json-schema.ts';
import { checkedId, descriptorOf, instant, sent } from './decode/messages.ts';
import { identifyTrip } from './trips/identify.ts';
import { countBy } from './trips/trip-list.ts';

/** A load may be over 100%, but a feed that means -1 for unknown sends four billion. */
const MAX_OCCUPANCY_PERCENT = 1_000;
const STOP_STATUSES: StopStatus[] = ['incoming', 'stopped', 'in-transit'];

const { OccupancyStatus, VehicleStopStatus } = bindings.transit_realtime.VehiclePosition;

/** A position in the JSON form. `readVehicle` can read no field that is not here. */
export const vehicleSchema = json.message({
  trip: json.trip.optional(),
  vehicle: json.message({ id: json.text.optional(), label: json.text.optional() }).optional(),
  position: json
    .message({
      latitude: json.number,
      longitude: json.number,
      bearing: json.number.optional(),
      speed: json.number.optional(),
    })
    .optional(),
  timestamp: json.int64,
  stopId: json.text.optional(),
  currentStopSequence: json.uint32,
  currentStatus: json.enumeration(VehicleStopStatus),
  // A load that makes no sense must not cost the position.
  occupancyStatus: json.enumeration(OccupancyStatus).catch(undefined),
  occupancyPercentage: json.number.optional().catch(undefined),
});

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
  message: Pick<Rt.IVehiclePosition, keyof z.output<typeof vehicleSchema>>,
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
  const occupancy = OCCUPANCIES[sent(message, 'occupancyStatus') ?? OccupancyStatus.NO_DATA_AVAILABLE] ?? null;
  const percent = sent(message, 'occupancyPercentage');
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
    occupancy: occupancy === 'NO_DATA_AVAILABLE' ? null : occupancy,
    occupancyPercent: percent !== null && percent >= 0 && percent <= MAX_OCCUPANCY_PERCENT ? Math.round(percent) : null,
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
