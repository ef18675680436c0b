import { networkOf, type Runtime } from './runtime.ts';

type Zoned = { timeZone?: string | null } | undefined;

/** The timetable's time zone, else the config's, else UTC. */
export const zoneOf = (timetable: Zoned, network: Zoned): string => timetable?.timeZone ?? network?.timeZone ?? 'UTC';

/** It needs no timetable to be loaded. */
export async function timeZoneOf(runtime: Runtime, network: string): Promise<string> {
  const { inForce } = await runtime.timetables.status(network);
  return zoneOf(inForce?.timetable, networkOf(runtime, network));
}
