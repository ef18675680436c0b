import { getOrCreate } from '@linepulse/base';
import type { Finding, Reject } from '@linepulse/model';
import { findingOf } from './finding.ts';

/** A reason that is not here, such as a shape among the entities, is no fault of the feed. */
const MESSAGES = new Map(
  Object.entries({
    'malformed-entity': 'Entities that cannot be decoded are left out. Check the feed with a GTFS-Realtime validator.',
    'missing-field':
      'Entities that lack a required field are left out. Send the field, or drop the part that needs it.',
    'entity-too-large': 'Entities over the size limit are left out. Check for stop updates or text that repeat.',
    'id-too-long': 'Entities with an id over the length limit are left out. Send the ids of the timetable.',
    'invalid-id': 'Entities with a NUL character in an id are left out. Send ids as plain text.',
    'deleted-entity': 'Entities marked is_deleted are skipped. In a full snapshot, leave them out.',
    'unnamed-trip': 'Updates that name no trip are skipped. Send trip_id, or else route_id and start_time.',
    'repeated-trip': 'Trips listed more than once count once, by their newest update. Send one update for each.',
    'repeated-vehicle': 'Vehicles listed more than once count once, at their newest position. Give each its own id.',
    'repeated-alert': 'Alerts listed more than once count once. Send each one once.',
    'null-island': 'Positions at (0, 0) are skipped. Send no position while a vehicle has no fix.',
    'latitude-out-of-range':
      'Positions with a latitude beyond 90° are skipped. Latitude and longitude are likely swapped; swap them back.',
    'position-out-of-range': 'Positions that are no place on Earth are skipped. Send WGS 84 degrees.',
    'stale-position': 'Positions over 10 minutes old are skipped. Drop vehicles that have stopped reporting.',
    'future-position':
      "Positions dated over a minute after the snapshot are skipped. Check the vehicles' clocks and the header's.",
  }),
);

export function rejectFindings(rejects: Reject[]): Finding[] {
  const byReason = new Map<string, Reject[]>();
  for (const reject of rejects) getOrCreate(byReason, reject.reason, () => []).push(reject);
  return [...MESSAGES].flatMap(([reason, message]) =>
    findingOf(reason, byReason.get(reason) ?? [], message, ({ id, detail }) => `${id}: ${detail}`),
  );
}
