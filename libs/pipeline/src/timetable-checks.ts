import type { Broker } from './broker.ts';

/** Progress is written every second, and lapses by itself if its writer dies. */
const PROGRESS_TTL_MS = 15_000;

/** How the last look at a network's timetable source went. It must hold no key: the API shows it. */
export interface TimetableCheck {
  startedAtMs: number;
  nextAtMs: number;
  /** Failed checks since the last good one. */
  failures: number;
  /** When the first of them started. */
  failingSinceMs?: number;
  error: { code: string; message: string; advice: string | null } | null;
  /** The lowest among the network's feeds at the time; null if the check brought a new timetable. */
  matchedShare: number | null;
  /** What was last imported, by which an unchanged source is known. */
  imported: {
    source: string;
    timetableId: string;
    fingerprint: string;
    validators: { etag: string | null; lastModified: string | null } | null;
    fetchedAtMs: number;
    /** The importer's. Absent stands for 1. */
    edition?: number;
  } | null;
}

export interface TimetableProgress {
  step: 'downloading' | 'reading' | 'storing';
  /** Of this step; null where a server does not say how much it will send. */
  fraction: number | null;
}

export interface TimetableChecks {
  last: TimetableCheck | null;
  progress: TimetableProgress | null;
  /** When a fetcher last started, or saw the files change. */
  requestedAtMs: number | null;
}

const keyOf = (broker: Broker, network: string, name: string) => broker.keys(network).named(`timetable:${name}`);

export async function readTimetableChecks(broker: Broker, network: string): Promise<TimetableChecks> {
  const keys = ['check', 'progress', 'requested'].map((name) => keyOf(broker, network, name));
  const [last, progress, requestedAtMs] = (await broker.redis.mget(keys)).map((json) => JSON.parse(json ?? 'null'));
  return { last, progress, requestedAtMs };
}

export async function writeTimetableCheck(broker: Broker, network: string, check: TimetableCheck): Promise<void> {
  await broker.redis.set(keyOf(broker, network, 'check'), JSON.stringify(check));
}

export async function writeTimetableProgress(broker: Broker, network: string, progress: TimetableProgress | null) {
  await broker.redis.set(keyOf(broker, network, 'progress'), JSON.stringify(progress), 'PX', PROGRESS_TTL_MS);
}

/** Asks for a check that starts no earlier than `atMs`. */
export async function requestTimetableCheck(broker: Broker, network: string, atMs: number): Promise<void> {
  await broker.redis.set(keyOf(broker, network, 'requested'), atMs);
}
