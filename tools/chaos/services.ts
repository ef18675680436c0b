import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { oneAtATime } from '@linepulse/engine';
import { Offsets, writeStorageFact } from '@linepulse/pipeline';
import { damageInbox } from '../testing/pipeline.ts';
import { ask } from '../testing/services/redis.ts';
import type { ServiceFault } from './plan.ts';
import { POLLED_NETWORKS } from './recording.ts';
import type { Stage } from './stage.ts';
import { holdsForAll, until } from './wait.ts';

/** Faults of Redis take turns, as do the run's own writes to it, which must happen exactly once. */
const inTurn = oneAtATime();

/** Resolves when the fault is over. */
export async function disturbServices(stage: Stage, fault: ServiceFault): Promise<unknown> {
  const { redisNodes, databaseGate, broadcast, fleet, runtime, tapes } = stage;
  const nodeAt = (index: number) => at(redisNodes(), index % redisNodes().length);
  switch (fault.kind) {
    case 'Redis restart':
      return inTurn(() => nodeAt(fault.node).restart());
    case 'failover':
      return inTurn(stage.failOver);
    case 'full disk':
      return inTurn(() => fillDisk(stage, nodeAt(fault.node).url, fault.forMs));
    case 'poisoned snapshot': {
      const { ref } = at(tapes, fault.tape % tapes.length);
      return inTurn(() => until('an inbox was damaged', () => damageInbox(runtime.broker, ref).then(() => true)));
    }
    case 'PostgreSQL cut':
    case 'MQTT cut': {
      const gate = fault.kind === 'MQTT cut' ? broadcast.gate : databaseGate;
      gate.cut();
      return sleep(fault.forMs).then(gate.open);
    }
    case 'new shard count': {
      stage.setShards(fault.shards);
      const aggregator = await fleet.claim('aggregator');
      await aggregator.replace('SIGTERM');
      const hasChanged = async (id: string) => (await Offsets.read(runtime.broker, id)).shardCount === fault.shards;
      return until('the shard count had changed', () => holdsForAll(POLLED_NETWORKS, hasChanged));
    }
  }
}

/**
 * The workers find no room (see trap.js), and the sources are paused as `up` pauses them. Then Redis fails to save,
 * and refuses every write, as it does when something else has taken the last of its disk.
 */
async function fillDisk({ folder, runtime }: Stage, redisUrl: string, forMs: number): Promise<void> {
  const tell = (pause: Parameters<typeof writeStorageFact<'diskPause'>>[2]) =>
    until('Redis knew of the disk', () => writeStorageFact(runtime.broker, 'diskPause', pause).then(() => true));
  const flag = join(folder, 'disk-is-full');
  writeFileSync(flag, '');
  await tell({ freeBytes: 0, neededBytes: 1, sinceMs: Date.now() });
  await sleep(forMs / 2);

  const file = join((await ask(redisUrl, 'CONFIG', 'GET', 'dir')).replace('dir,', ''), 'dump.rdb');
  rmSync(file, { force: true });
  mkdirSync(file);
  await ask(redisUrl, 'CONFIG', 'SET', 'save', '86400 1');
  await until('Redis refused writes', async () => {
    await ask(redisUrl, 'BGSAVE').catch(() => {});
    return /MISCONF/.test(await ask(redisUrl, 'PING').catch(String));
  });
  await sleep(forMs / 2);

  rmSync(file, { recursive: true });
  await ask(redisUrl, 'CONFIG', 'SET', 'save', '');
  rmSync(flag);
  await tell(null);
}
