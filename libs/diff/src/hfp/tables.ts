import { AS_IS, fields, listOf, RECORD_KEY, Records } from '@linepulse/base';
import type { Call, HfpEvent, HfpProgress, TripInstance } from '@linepulse/model';
import { CALL, packingOf, packingsOf, TRIP_INSTANCE } from '@linepulse/model';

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

const HFP_JOURNEY = fields<Journey>({
  name: RECORD_KEY,
  start: AS_IS,
  trip: packingOf(TRIP_INSTANCE),
  firstStop: AS_IS,
  hasLeft: AS_IS,
  calls: listOf(fields<OpenCall>({ ...packingsOf(CALL), plannedTime: AS_IS, vehicleId: AS_IS, departedBy: AS_IS })),
  sightings: listOf(
    fields<Sighting>({ timeMs: AS_IS, upcomingUntil: AS_IS, stage: AS_IS, stop: AS_IS, station: AS_IS, delay: AS_IS }),
  ),
});

/** When a vehicle last sent each stop event by its own clock, and when the last of them was received. */
export type StopEventTimes = Partial<Record<HfpEvent, number>> & { receivedAt: number };

/** Journeys go by HFP's own name for them, which stays the same when a timetable arrives or changes. */
export const newHfpTables = () => ({
  journeys: new Records(HFP_JOURNEY),
  stopEvents: new Records<StopEventTimes>(),
});
