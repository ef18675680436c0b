import { messageOf } from '@linepulse/base';
import { every } from '@linepulse/engine';
import fastq from 'fastq';
import type { Jobs, QueueName } from './broker.ts';
import type { Running, Runtime } from './runtime.ts';
import { Crew, ROLL_CALL_MS } from './worker-group.ts';

/**
 * A process whose step fails may be the only one that lacks something, so it leaves its actors to the others: for ten
 * times as long as it held the step up, within these bounds.
 */
const STAND_ASIDE_MS = { least: 10_000, most: 300_000 };

interface Duties<Name extends QueueName> {
  queue: Name;
  concurrency: number;
  work(actor: Jobs[Name]): Promise<void>;
  /** For the work of a member that has gone. */
  sweep(): Promise<void>;
}

/** Joins the processes that work a queue. `take` works for an actor here, or has it done where its state is loaded. */
export function joinCrew<Name extends QueueName>(
  { broker, log }: Runtime,
  { queue, concurrency, work, sweep }: Duties<Name>,
): Running & { take(actor: Jobs[Name]): Promise<void> } {
  let fitAtMs = 0;
  async function workHere(actor: Jobs[Name]): Promise<void> {
    const startMs = performance.now();
    await work(actor).catch((error) => {
      const nowMs = performance.now();
      const asideMs = Math.min(Math.max(10 * (nowMs - startMs), STAND_ASIDE_MS.least), STAND_ASIDE_MS.most);
      fitAtMs = Math.max(fitAtMs, nowMs + asideMs);
      throw error;
    });
  }
  const handedOver = fastq.promise(workHere, concurrency);
  const crew = new Crew(broker, queue, (actor) => {
    const report = (err: unknown) => log.error({ err }, `The ${queue} job ${Object.values(actor).join('/')} failed`);
    handedOver.push(actor).catch(report);
  });
  const attending = every(ROLL_CALL_MS, `The ${queue} roll call`, log, async () => {
    if (await crew.attend(performance.now() >= fitAtMs)) await sweep();
  });
  return {
    async take(actor) {
      if (!(await crew.handOver(actor))) await workHere(actor);
    },
    async stop() {
      await attending.stop();
      await crew.leave().catch((error) => log.debug(`Leaving the ${queue} crew: ${messageOf(error)}`));
      await handedOver.drained();
    },
  };
}
