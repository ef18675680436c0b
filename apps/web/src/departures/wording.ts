import type { Departure } from '@linepulse/api/answers';
import { MINUTE } from '@linepulse/model';
import { formatTime, secondsOf } from '../format/time.ts';

/** Further ahead, a time of day is easier to plan by. */
const COUNTDOWN_SECONDS = 30 * MINUTE;

export type Call = Pick<Departure, 'expectedTime' | 'plannedTime' | 'headwaySeconds' | 'delay'> & { status: string };

const clockTime = (time: string | null, zone: string): string =>
  time === null ? 'No time' : formatTime(secondsOf(time), zone, 'minute');

/**
 * Only a prediction is counted down, and minutes are rounded down, so that nobody comes too late.
 * @param now null if what is known may be out of date
 */
export function whenDue({ status, expectedTime, plannedTime, headwaySeconds }: Call, now: number | null, zone: string) {
  const ahead = expectedTime !== null && now !== null ? secondsOf(expectedTime) - now : Infinity;
  if (status === 'predicted' && ahead < COUNTDOWN_SECONDS) {
    return ahead < MINUTE ? 'Now' : `${Math.floor(ahead / MINUTE)} min`;
  }
  const isRough = status === 'scheduled' && headwaySeconds !== null;
  return (isRough ? '~' : '') + clockTime(expectedTime ?? plannedTime, zone);
}

export function standingOf({ status, delay, headwaySeconds }: Call): string {
  if (status === 'cancelled') return 'Cancelled';
  if (status === 'skipped') return 'Not stopping';
  if (status !== 'predicted') {
    return headwaySeconds === null ? 'Scheduled' : `Scheduled every ${Math.round(headwaySeconds / MINUTE)} min`;
  }
  const minutes = Math.trunc((delay ?? 0) / MINUTE);
  return minutes === 0 ? 'Predicted' : `Predicted, ${Math.abs(minutes)} min ${minutes > 0 ? 'late' : 'early'}`;
}

const CROWDING: Partial<Record<NonNullable<Departure['occupancy']>, string>> = {
  EMPTY: 'Empty',
  MANY_SEATS_AVAILABLE: 'Many seats',
  FEW_SEATS_AVAILABLE: 'Few seats',
  STANDING_ROOM_ONLY: 'Standing only',
  CRUSHED_STANDING_ROOM_ONLY: 'Very crowded',
  FULL: 'Full',
  NOT_ACCEPTING_PASSENGERS: 'Not taking riders',
  NOT_BOARDABLE: 'Not for boarding',
};

export function crowdingOf({ occupancy, occupancyPercent }: Departure): string | undefined {
  return (occupancy && CROWDING[occupancy]) ?? (occupancyPercent === null ? undefined : `${occupancyPercent}% full`);
}
