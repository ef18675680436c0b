import { AS_IS, fields, listOf, RECORD_KEY, Records } from '@linepulse/base';
import type { DifferState } from '@linepulse/diff';
import { CALL, type Call, packingOf, packingsOf, TRIP_INSTANCE, type TripInstance } from '@linepulse/model';
import type { HfpEvent, Stage } from '../report.ts';

/** A call as its stop events have built it so far. */
export interface OpenCall extends Call {
  plannedTime: number | null;
  /** The unit that reported it first. */
  vehicleId: string;
  departedBy: HfpEvent | null;
}

/** How far a trip had come by its last report between two snapshots. */
export interface Progress {
  timeMs: number;
  upcomingUntil: number;
  stage: Stage;
  stop: string | null;
  station: string | null;
  delay: number | null;
}

export interface ReportedTrip {
  /** The key of its record: HFP's own name for it, which stays the same when a timetable arrives or changes. */
  name: string;
  trip: TripInstance;
  /** The first next stop that it named. */
  firstStop: string | null;
  hasLeft: boolean;
  /** The last few, oldest first. */
  calls: OpenCall[];
  /** Oldest first. */
  progress: Progress[];
}

/** When a vehicle last sent each stop event by its own clock, and when the last of them was received. */
export type StopEventTimes = Partial<Record<HfpEvent, number>> & { receivedAt: number };

const REPORTED_TRIP = fields<ReportedTrip>({
  name: RECORD_KEY,
  trip: packingOf(TRIP_INSTANCE),
  firstStop: AS_IS,
  hasLeft: AS_IS,
  calls: listOf(fields<OpenCall>({ ...packingsOf(CALL), plannedTime: AS_IS, vehicleId: AS_IS, departedBy: AS_IS })),
  progress: listOf(
    fields<Progress>({ timeMs: AS_IS, upcomingUntil: AS_IS, stage: AS_IS, stop: AS_IS, station: AS_IS, delay: AS_IS }),
  ),
});

/** `journeys` is the stored name of the table of trips. */
export const newHfpTables = () => ({ journeys: new Records(REPORTED_TRIP), stopEvents: new Records<StopEventTimes>() });

export type HfpTables = ReturnType<typeof newHfpTables>;
export type HfpState = DifferState & HfpTables;
