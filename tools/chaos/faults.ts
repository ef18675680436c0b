import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '@linepulse/base';
import type { Trap, Worker } from './fleet.ts';
import { type Fault, MOMENTS, type Moment, type WorkerFault } from './plan.ts';
import { NETWORKS } from './recording.ts';
import { disturbServices } from './services.ts';
import type { Stage } from './stage.ts';
import type { Verdict } from './verdict.ts';
import { until } from './wait.ts';

const GAP_MS = 1_000;
/** Faults that wait for a process of their role to be back. */
const MAX_UNCLAIMED = 4;
/** A busy machine takes longer over each fault, and that must not lengthen the recording without bound. */
const MAX_SNAPSHOTS_PER_FAULT = 3;

const BLOWS: Record<WorkerFault['kind'], Trap['blow']> = {
  SIGKILL: 'SIGKILL',
  SIGTERM: 'SIGTERM',
  freeze: 'SIGSTOP',
  'lost reply': 'hang-up',
};

/** A worker often has no such write to make, as when it stands by. So many misses in a row are no longer chance. */
const ENOUGH_TRIES = 20;

/** Begins a fault every second, so that they overlap, and waits until all are over. Says how many hit their aim. */
export async function inflict(stage: Stage, faults: Fault[], report: (line: string) => void): Promise<Verdict> {
  const underWay: Promise<unknown>[] = [];
  const aims = new Map<Moment, boolean[]>();
  let unclaimed = 0;
  async function aim(fault: WorkerFault): Promise<void> {
    unclaimed++;
    const worker = await stage.fleet.claim(MOMENTS[fault.moment].role).finally(() => unclaimed--);
    const isHit = await strike(stage, worker, fault);
    getOrCreate(aims, fault.moment, () => []).push(isHit);
  }
  for (const [index, fault] of faults.entries()) {
    await until('a worker was free', () => unclaimed < MAX_UNCLAIMED);
    report(`Fault ${index + 1} of ${faults.length}: ${Object.values(fault).join(', ')}`);
    const ending = 'moment' in fault ? aim(fault) : disturbServices(stage, fault);
    underWay.push(ending);
    for (const tape of stage.tapes) tape.last = tape.index + MAX_SNAPSHOTS_PER_FAULT;
    // A failure is thrown below.
    ending.catch(() => {});
    await sleep(GAP_MS);
  }
  await Promise.all(underWay);
  const tries = [...aims].sort().map(([moment, all]) => ({ moment, hits: all.filter(Boolean).length, of: all.length }));
  return {
    check: 'traps sprung',
    holds: tries.every(({ hits, of }) => hits > 0 || of < ENOUGH_TRIES),
    detail: tries.map(({ moment, hits, of }) => `${moment} ${hits}/${of}`).join(', '),
  };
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
  if (kind === 'SIGKILL' || kind === 'SIGTERM') await worker.replace(kind);
  if (fault.kind === 'freeze') {
    if (!isHit) worker.signal('SIGSTOP');
    await sleep(fault.forMs);
    worker.signal('SIGCONT');
  }
  worker.isFree = true;
  return isHit;
}
