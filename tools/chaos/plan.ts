import { at, type Random, range } from '@linepulse/base';
import type { RoleName, Trap } from './fleet.ts';

/** Past a job's lock, a poll's lease, and the time for which the database lets a transaction stand idle. */
const FREEZE_MS = 11_000;
const COMMIT = '"lengths":';

/** The writes at which a blow does the most harm, known by what they hold. A command's name follows its length. */
export const MOMENTS = {
  'taking a lease': { role: 'fetcher', texts: [':poll-lease\r\n$36\r\n'] },
  'storing a poll': { role: 'fetcher', texts: [COMMIT, 'status:acceptedAtMs'] },
  'storing a batch': { role: 'subscriber', texts: [COMMIT, ':appended:'] },
  'storing a diff': { role: 'differ', texts: [COMMIT, 'differ-cursor'] },
  'storing a shard': { role: 'aggregator', texts: [COMMIT, 'shard-cursor'] },
  'writing a window': { role: 'aggregator', texts: ['INSERT INTO window_spans'] },
  'merging visits': { role: 'aggregator', texts: ['INSERT INTO observed_trips'] },
  'letting a window go': { role: 'aggregator', texts: [COMMIT, ':batches:windows:', '\nDEL'] },
  'ending a transaction': { role: 'aggregator', texts: ['COMMIT'] },
  'trimming the outbox': { role: 'aggregator', texts: [COMMIT, ':batches:', 'XDEL'] },
  'trimming the archive': { role: 'archiver', texts: [COMMIT, 'archive:status'] },
  'sending a change': { role: 'api', texts: ['"cursor":'] },
} satisfies Record<string, { role: RoleName; texts: Trap['texts'] }>;
export type Moment = keyof typeof MOMENTS;

interface Aim {
  moment: Moment;
  isAfterWrite: boolean;
}

export type WorkerFault =
  ({ kind: 'SIGKILL' | 'SIGTERM' | 'lost reply' } & Aim) | ({ kind: 'freeze'; forMs: number } & Aim);
export type ServiceFault =
  | { kind: 'Redis restart'; node: number }
  | { kind: 'failover' }
  | { kind: 'full disk'; node: number; forMs: number }
  | { kind: 'poisoned snapshot'; tape: number }
  | { kind: 'PostgreSQL cut' | 'MQTT cut'; forMs: number }
  | { kind: 'new shard count'; shards: number };
export type Fault = WorkerFault | ServiceFault;

/** A round of faults. Each round comes in an order of its own, so that even a short run has every kind. */
const KINDS = [
  ...Array<'SIGKILL'>(4).fill('SIGKILL'),
  ...(['freeze', 'SIGTERM', 'lost reply', 'Redis restart', 'PostgreSQL cut'] as const),
  ...(['failover', 'full disk', 'poisoned snapshot', 'MQTT cut'] as const),
];
/** With the new shard count. */
export const FAULTS_OF_EVERY_KIND = KINDS.length + 1;

export function planFaults(count: number, random: Random): Fault[] {
  const below = (limit: number) => Math.floor(random() * limit);
  const kind = dealer(KINDS, below);
  // The two commits on which most depends come twice as often.
  const moment = dealer([...(Object.keys(MOMENTS) as Moment[]), 'storing a diff', 'storing a shard'], below);
  const aim = () => ({ moment: moment(), isAfterWrite: random() < 0.5 });

  return range(count).map((index): Fault => {
    if (index === Math.floor(count / 2)) return { kind: 'new shard count', shards: at([2, 5, 7], below(3)) };
    const next = kind();
    if (next === 'Redis restart') return { kind: next, node: below(3) };
    if (next === 'failover') return { kind: next };
    if (next === 'full disk') return { kind: next, node: below(3), forMs: 2_000 + below(1_000) };
    if (next === 'poisoned snapshot') return { kind: next, tape: below(6) };
    if (next === 'PostgreSQL cut' || next === 'MQTT cut') return { kind: next, forMs: 1_000 + below(4_000) };
    if (next === 'freeze') return { kind: next, ...aim(), isAfterWrite: false, forMs: FREEZE_MS };
    if (next === 'lost reply') return { kind: next, ...aim(), isAfterWrite: true };
    return { kind: next, ...aim() };
  });
}

/** Deals every card once before any comes again. */
function dealer<const Card>(cards: readonly Card[], below: (limit: number) => number): () => Card {
  const left: Card[] = [];
  return () => {
    if (left.length === 0) left.push(...cards);
    return at(left.splice(below(left.length), 1), 0);
  };
}
