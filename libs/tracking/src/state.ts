import { Records } from '@linepulse/base';
import type { TripPlace } from './results.ts';

/** One feed's tables. They are stored under these names. */
export const newTrackerState = () => ({
  /** By vehicle. */
  tracks: new Records<TripPlace>(),
  /** By trip: the vehicle that speaks for it. */
  leads: new Records<string>(),
});
export type TrackerState = ReturnType<typeof newTrackerState>;
