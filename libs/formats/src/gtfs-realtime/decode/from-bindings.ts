import type { transit_realtime as Rt } from 'gtfs-realtime-bindings';
import {
  StopRelationship,
  type StopUpdate,
  type TripDescriptor,
  type TripMessage,
  type TripProperties,
  TripRelationship,
} from './messages.ts';
import { checkedId, instant, sent } from './values.ts';

function propertiesOf(trip: Rt.TripUpdate.ITripProperties | Rt.ITripDescriptor): TripProperties {
  return {
    tripId: checkedId(sent(trip, 'tripId')),
    startDate: checkedId(sent(trip, 'startDate')),
    startTime: checkedId(sent(trip, 'startTime')),
  };
}

export function descriptorOf(trip: Rt.ITripDescriptor): TripDescriptor {
  const { tripId, startDate, startTime } = propertiesOf(trip);
  return {
    tripId,
    startDate,
    startTime,
    routeId: checkedId(sent(trip, 'routeId')),
    directionId: sent(trip, 'directionId'),
    relationship: sent(trip, 'scheduleRelationship') ?? TripRelationship.scheduled,
  };
}

function stopUpdateOf(stop: Rt.TripUpdate.IStopTimeUpdate): StopUpdate {
  const stopId = checkedId(sent(stop, 'stopId'));
  return {
    stopId,
    isAt: (id) => id === stopId,
    sequence: sent(stop, 'stopSequence'),
    relationship: sent(stop, 'scheduleRelationship') ?? StopRelationship.scheduled,
    arrivalTime: instant(sent(stop.arrival, 'time')),
    arrivalDelay: sent(stop.arrival, 'delay'),
    departureTime: instant(sent(stop.departure, 'time')),
    departureDelay: sent(stop.departure, 'delay'),
  };
}

/** From the shape that the bindings and the JSON form share. */
export function tripMessageOf(update: Rt.ITripUpdate): TripMessage {
  return {
    trip: descriptorOf(update.trip),
    properties: update.tripProperties ? propertiesOf(update.tripProperties) : null,
    vehicleId: checkedId(sent(update.vehicle, 'id')),
    timestamp: instant(sent(update, 'timestamp')),
    delay: sent(update, 'delay'),
    stops: (update.stopTimeUpdate ?? []).map(stopUpdateOf),
  };
}
