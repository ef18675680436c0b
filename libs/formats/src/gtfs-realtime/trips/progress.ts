import type { Trip, TripStatus } from '@linepulse/model';

/** How far a trip has come. */
export type Progress = Pick<Trip, 'status' | 'stop' | 'station' | 'delay' | 'predictedTime'>;

export const withoutStop = (status: TripStatus): Progress => ({
  status,
  stop: null,
  station: null,
  delay: null,
  predictedTime: null,
});
