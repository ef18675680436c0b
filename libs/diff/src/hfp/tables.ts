import { Records } from '@linepulse/base';
import type { Call, HfpEvent, HfpProgress, TripInstance } from '@linepulse/model';
import { HFP_JOURNEY } from '../packings.ts';

/** A call as its stop events have built it so far. */
export interface OpenCall extends Call {
  plannedTime: number | null;
  /** The unit that reported it first. */
  vehicleId: string;
  departedBy: HfpEvent | null;
}

/** A journey's last word in the time between two snapshots. */
export interface Sighting {
  timeMs: number;
  upcomingUntil: number;
  stage: HfpProgress[0];
  stop: string | null;
  station: string | null;
  delay: number | null;
}

export interface Journey {
  /** The key of its record. */
  name: string;
  /** Seconds after midnight. */
  start: number;
  trip: TripInstance;
  /** The first next stop that it named. */
  firstStop: string | null;
  hasLeft: boolean;
  /** The last few, oldest first. */
  calls: OpenCall[];
  /** Oldest first. A journey that has been forgotten has none. */
  sightings: Sighting[];
}

/** When a vehicle last sent each stop event by its own clock, and when the last of them was received. */
export type StopEventTimes = Partial<Record<HfpEvent, number>> & { receivedAt: number };

/** Journeys go by HFP's own name for them, which stays the same when a timetable arrives or changes. */
export const newHfpTables = () => ({
  journeys: new Records(HFP_JOURNEY),
  stopEvents: new Records<StopEventTimes>(),
});
