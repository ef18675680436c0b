import { gtfsTime } from '@linepulse/model';
import bindings, { type transit_realtime } from 'gtfs-realtime-bindings';
import type { Run } from '../operations/run.ts';
import { tripIdOfRun, vehicleId, vehicleNumber } from '../operations/runs.ts';

export const realtime = bindings.transit_realtime;

export function encodeFeed(time: number, entity: transit_realtime.IFeedEntity[]): Uint8Array {
  const incrementality = realtime.FeedHeader.Incrementality.FULL_DATASET;
  const header = { gtfsRealtimeVersion: '2.0', incrementality, timestamp: time };
  return realtime.FeedMessage.encode({ header, entity }).finish();
}

const { SCHEDULED, CANCELED, DELETED, REPLACEMENT, NEW, DUPLICATED } = realtime.TripDescriptor.ScheduleRelationship;

function relationshipOf({ cancelled, mess }: Run) {
  if (cancelled) return mess.includes('deleted') ? DELETED : CANCELED;
  if (mess.includes('added')) return NEW;
  if (mess.includes('duplicated')) return DUPLICATED;
  return mess.includes('replaced') ? REPLACEMENT : SCHEDULED;
}

export const entityIdOf = (run: Run): string => `${run.day.date}-${run.block.number}-${run.startSeconds}`;
export const modificationsIdOf = (run: Run): string => `detour-${entityIdOf(run)}`;

export function describeTrip(run: Run): transit_realtime.ITripDescriptor {
  const [tripId, scheduleRelationship] = [tripIdOfRun(run), relationshipOf(run)];
  const start = { startDate: run.day.date, startTime: gtfsTime(run.startSeconds) };
  if (scheduleRelationship === SCHEDULED && run.mess.includes('modified')) {
    return { modifiedTrip: { modificationsId: modificationsIdOf(run), affectedTripId: tripId, ...start } };
  }
  const isOutdated = scheduleRelationship === SCHEDULED && run.mess.includes('olderTripIds');
  return {
    tripId: isOutdated ? `autumn-${tripId}` : tripId,
    routeId: run.line.id,
    directionId: run.pattern.direction,
    ...start,
    scheduleRelationship,
  };
}

export const describeVehicle = (run: Run, stopIndex: number) => ({
  id: vehicleId(run, stopIndex),
  label: `${vehicleNumber(run, stopIndex)}`,
});
