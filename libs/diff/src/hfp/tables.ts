import { type Call, type HfpEvent, type HfpProgress, Records, type TripInstance } from '@linepulse/model';
import { HFP_JOURNEY } from '../packings.ts';

/** A call as its stop events have built it so far. */
export interface OpenCall extends Call {
  plannedTime: number | null;
  /** The unit that reported it first. */
  vehicleId: string;
  departedBy: HfpEvent | null;
}

/** What seldom changes about a journey. */
export interface Journey {
  trip: TripInstance;
  /** The first next stop that it named. */
  firstStop: string | null;
  hasLeft: boolean;
  /** The last few, oldest first. */
  calls: OpenCall[];
}

/** A journey's last word in the time between two snapshots. */
export type Sighting = [timeMs: number, upcomingUntil: number, ...progress: HfpProgress];

/** When a vehicle last sent each stop event by its own clock, and when the last of them was received. */
export type StopEventTimes = Partial<Record<HfpEvent, number>> & { receivedAt: number };

/** Journeys go by HFP's own name for them, which stays the same when a timetable arrives or changes. */
export const newHfpTables = () => ({
  journeys: new Records(HFP_JOURNEY),
  /** Oldest first. Apart from the vehicle, this is all that a position writes. */
  sightings: new Records<Sighting[]>(),
  stopEvents: new Records<StopEventTimes>(),
});
