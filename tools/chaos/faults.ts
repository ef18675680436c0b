import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { Offsets } from '@linepulse/pipeline';
import type { Trap, Worker } from './fleet.ts';
import { type Fault, MOMENTS } from './plan.ts';
import { NETWORKS } from './recording.ts';
import type { Stage } from './stage.ts';
import { holdsForAll, until } from './wait.ts';

const GAP_MS = 1_000;
/** A busy machine takes longer over each fault, and that must not lengthen the recording without bound. */
const MAX_SNAPSHOTS_PER_FAULT = 3;

type WorkerFault = Extract<Fault, { moment: string }>;

const BLOWS: Record<WorkerFault['kind'], Trap['blow']> = {
  SIGKILL: 'SIGKILL',
  SIGTERM: 'SIGTERM',
  freeze: 'SIGSTOP',
  'lost reply': 'hang-up',
};

/** Begins a fault every second, so that they overlap, and waits until all are over. Gives how many hit their aim. */
export async function inflict(stage: Stage, faults: Fault[], report: (line: string) => void): Promise<number> {
  const underWay: Promise<unknown>[] = [];
  let hits = 0;
  for (const [index, fault] of faults.entries()) {
    report(`Fault ${index + 1} of ${faults.length}: ${Object.values(fault).join(', ')}`);
    const ending =
      'moment' in fault
        ? strike(stage, await stage.fleet.claim(MOMENTS[fault.moment].role), fault).then((hit) => hit && hits++)
        : disturbServices(stage, fault);
    underWay.push(ending);
    for (const tape of stage.tapes) tape.last = tape.index + MAX_SNAPSHOTS_PER_FAULT;
    // A failure is thrown below. Two restarts of one Redis cannot overlap.
    const over = ending.catch(() => {});
    await Promise.all([sleep(GAP_MS), fault.kind === 'Redis restart' && over]);
  }
  await Promise.all(underWay);
  return hits;
}

/** A worker that does not reach the moment in time is struck wherever it is. */
async function strike({ runtime }: Stage, worker: Worker, fault: WorkerFault): Promise<boolean> {
  const { kind, moment, isAfterWrite } = fault;
  // A freeze anywhere else proves little, so it waits for its moment as long as it will last.
  const waitMs = fault.kind === 'freeze' ? fault.forMs : undefined;
  const springing = worker.set({ texts: MOMENTS[moment].texts, isAfterWrite, blow: BLOWS[kind] }, waitMs);
  // Left alone, an archiver works only a few times a minute.
  if (worker.role === 'archiver') {
    const networks = NETWORKS.map((network) => ({ network }));
    await sleep(100).then(() => runtime.broker.nudge('archive', networks));
  }
  const isHit = await springing;
  if (kind === 'SIGKILL' || kind === 'SIGTERM') await replace(worker, kind);
  if (fault.kind === 'freeze') {
    if (!isHit) worker.signal('SIGSTOP');
    await sleep(fault.forMs);
    worker.signal('SIGCONT');
  }
  worker.isFree = true;
  return isHit;
}

async function replace(worker: Worker, signal: NodeJS.Signals): Promise<void> {
  await worker.end(signal);
  await worker.start();
}

async function disturbServices(stage: Stage, fault: Exclude<Fault, WorkerFault>): Promise<void> {
  const { redisNodes, databaseGate, fleet, runtime } = stage;
  switch (fault.kind) {
    case 'Redis restart':
      return at(redisNodes, fault.node % redisNodes.length).restart();
    case 'PostgreSQL cut':
      databaseGate.cut();
      return sleep(fault.forMs).then(databaseGate.open);
    case 'new shard count': {
      stage.setShards(fault.shards);
      await replace(await fleet.claim('aggregator'), 'SIGTERM');
      const hasChanged = async (id: string) => (await Offsets.read(runtime.broker, id)).shardCount === fault.shards;
      await until('the shard count had changed', () => holdsForAll(NETWORKS, hasChanged));
    }
  }
}
