import { Commit } from '@linepulse/engine';
import { knownNetworks, outputsOf, type Runtime } from '@linepulse/pipeline';
import { packPositions, positionWriter } from '@linepulse/statistics/positions';
import { visitWriter } from '@linepulse/statistics/visits';
import { EIGHT_O_CLOCK as T } from './entities.ts';
import { aTripRecord, aVisit } from './visits.ts';

/** Leaves a visit at the stop `s<minute>` and a position in the outbox of `city`, as a shard would before a kill. */
export async function leaveWaiting(runtime: Runtime, minute: number): Promise<void> {
  await knownNetworks(runtime.broker, [{ id: 'city' }]);
  const time = T + 60 * minute;
  const output = outputsOf(runtime, 'city')(new Commit());
  const records = [aTripRecord('t1', { visits: [aVisit(`s${minute}`, minute, { saidAt: time })] })];
  visitWriter.send(output, time, { records, watches: [] });
  const head = { time, feed: 'buses', vehicle: 'v1', line: null, tripKey: null };
  const fix = { lat: 60, lon: 25, speed: null, bearing: null, delay: null, occupancyPercent: 120 };
  positionWriter.send(output, time, packPositions([{ ...head, ...fix, occupancy: 'FULL' }]));
  await output.commit.run(runtime.broker.redis);
}
