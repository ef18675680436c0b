import { gtfsTime } from '@linepulse/model';
import bindings, { type transit_realtime } from 'gtfs-realtime-bindings';
import { type Run, vehicleId, vehicleNumber } from '../operations/runs.ts';
import { tripIdOf } from '../operations/schedule.ts';

export const realtime = bindings.transit_realtime;

export function encodeFeed(time: number, entity: transit_realtime.IFeedEntity[]): Uint8Array {
  const incrementality = realtime.FeedHeader.Incrementality.FULL_DATASET;
  const header = { gtfsRealtimeVersion: '2.0', incrementality, timestamp: time };
  return realtime.FeedMessage.encode({ header, entity }).finish();
}

export function describeTrip(run: Run): transit_realtime.ITripDescriptor {
  const { SCHEDULED, CANCELED } = realtime.TripDescriptor.ScheduleRelationship;
  return {
    tripId: tripIdOf(run.line, run.day.service, run),
    routeId: run.line.id,
    directionId: run.pattern.direction,
    startDate: run.day.date,
    startTime: gtfsTime(run.startSeconds),
    scheduleRelationship: run.cancelled ? CANCELED : SCHEDULED,
  };
}

export const describeVehicle = (run: Run, stopIndex: number) => ({
  id: vehicleId(run, stopIndex),
  label: `${vehicleNumber(run, stopIndex)}`,
});
