import { networkOf, type Runtime } from './runtime.ts';

/** The timetable's time zone, else the config's, else UTC. It needs no timetable to be loaded. */
export async function timeZoneOf(runtime: Runtime, network: string): Promise<string> {
  const { inForce } = await runtime.timetables.status(network);
  return inForce?.timetable.timeZone ?? networkOf(runtime, network)?.timeZone ?? 'UTC';
}
