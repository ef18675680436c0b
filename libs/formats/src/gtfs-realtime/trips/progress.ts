import { HOUR, MINUTE, type Trip, type TripStatus } from '@linepulse/model';

const EARLIEST_DELAY_SECONDS = -30 * MINUTE;
const LATEST_DELAY_SECONDS = 6 * HOUR;

/** How far a trip has come. */
export type Progress = Pick<Trip, 'status' | 'stop' | 'station' | 'delay' | 'predictedTime'>;

export const withoutStop = (status: TripStatus): Progress => ({
  status,
  stop: null,
  station: null,
  delay: null,
  predictedTime: null,
});

export const isImplausible = (delay: number | null): boolean =>
  delay !== null && (delay < EARLIEST_DELAY_SECONDS || delay > LATEST_DELAY_SECONDS);
