import type { Commit, StepFault } from '@linepulse/engine';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';
import type { Runtime } from './runtime.ts';

const MAX_KEPT = 500;
const MAX_DETAIL_LENGTH = 300;

/** A message that a step threw on, and went on without. */
export interface SetAside {
  /** Null where the message was too damaged to say. */
  feed: string | null;
  step: 'diff' | 'aggregate' | 'journal';
  /** The stream entry: for a step of a journal, the one that the actor had come to. */
  entryId: string;
  detail: string;
  atMs: number;
}

const keyOf = (keys: NetworkKeys) => keys.named('set-aside');

/** For the commit that passes the message over. */
export function noteSetAside(
  commit: Commit,
  { broker, clock, log, redact }: Runtime,
  { network, ...place }: Omit<SetAside, 'detail' | 'atMs'> & { network: string },
  fault: StepFault,
): void {
  const noted: SetAside = { ...place, detail: redact(fault.message).slice(0, MAX_DETAIL_LENGTH), atMs: clock() };
  const key = keyOf(broker.keys(network));
  commit.add('LPUSH', key, JSON.stringify(noted)).add('LTRIM', key, 0, MAX_KEPT - 1);
  log.error({ err: fault.cause, network, ...place }, 'A message could not be read, and is set aside as a dead letter');
}

/** Newest first. */
export async function readSetAside(broker: Broker, network: string, count = MAX_KEPT): Promise<SetAside[]> {
  return (await broker.redis.lrange(keyOf(broker.keys(network)), 0, count - 1)).map((json) => JSON.parse(json));
}
