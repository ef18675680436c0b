import type { Vehicle } from './entities.ts';
import type { Reject } from './snapshot.ts';
import { HOUR, isoTime, MINUTE } from './time.ts';

const EARLIEST_DELAY_SECONDS = -30 * MINUTE;
const LATEST_DELAY_SECONDS = 6 * HOUR;
const MAX_AGE_SECONDS = 10 * MINUTE;
const MAX_AHEAD_SECONDS = MINUTE;

export const isImplausible = (delay: number | null): boolean =>
  delay !== null && (delay < EARLIEST_DELAY_SECONDS || delay > LATEST_DELAY_SECONDS);

/** Why a position cannot be used, if it cannot. */
export function positionFault(
  { lat, lon, time }: Pick<Vehicle, 'lat' | 'lon' | 'time'>,
  snapshotTime: number,
): Pick<Reject, 'reason' | 'detail'> | null {
  if (lat === 0 && lon === 0) return { reason: 'null-island', detail: 'The position is (0, 0).' };
  if (lat !== null && lon !== null && !(Math.abs(lat) <= 90 && Math.abs(lon) <= 180)) {
    const reason = Math.abs(lon) <= 90 && Math.abs(lat) <= 180 ? 'latitude-out-of-range' : 'position-out-of-range';
    return { reason, detail: `Latitude ${lat}, longitude ${lon} is no place on Earth.` };
  }
  if (time === null) return null;
  if (time < snapshotTime - MAX_AGE_SECONDS) {
    return { reason: 'stale-position', detail: `The position is from ${isoTime(time)}.` };
  }
  if (time > snapshotTime + MAX_AHEAD_SECONDS) {
    return { reason: 'future-position', detail: `The position is dated ${isoTime(time)}.` };
  }
  return null;
}
