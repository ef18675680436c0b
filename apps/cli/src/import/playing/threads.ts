import { on, setMaxListeners } from 'node:events';
import { Worker } from 'node:worker_threads';
import { ExplainedError, range } from '@linepulse/base';
import { timetableIn } from '@linepulse/pipeline';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import fastq from 'fastq';
import { LRUCache } from 'lru-cache';
import { IMPORT_HISTORY_ENTRY } from '../../entries.ts';
import type { FileLook, FoundFile } from '../finding/look.ts';
import type { Setting } from './play-span.ts';
import type { Span } from './spans.ts';

export type Task = { files: FoundFile[] } | { span: Span; setting: Setting };
export type Answer =
  { playedBytes: number } | { looks: FileLook[] } | { failure: ConstructorParameters<typeof ExplainedError> };

/** A week of daily timetables, and the next. */
const MAX_LOADED_TIMETABLES = 9;
/** Nearly all that a snapshot makes is garbage by the next, and costs nothing if no collection comes between. */
const LIMITS = { maxYoungGenerationSizeMb: 96 };

export function timetableLoader(db: Database): (ids: string[]) => Promise<Timetable[]> {
  const loaded = new LRUCache<string, Timetable>({
    max: MAX_LOADED_TIMETABLES,
    fetchMethod: (id) => timetableIn(db, id),
  });
  return (ids) => Promise.all(ids.map((id) => loaded.forceFetch(id)));
}

/** Threads that take one task each at a time, and start when they are first needed. */
export function startThreads(
  count: number,
  databaseUrl: string,
  signal: AbortSignal,
  onPlayed: (bytes: number) => void,
) {
  const [all, idle]: [Worker[], Worker[]] = [[], []];
  let isStopped = false;
  // Each busy thread listens for it.
  setMaxListeners(0, signal);
  const queue = fastq.promise(async (taskOf: () => Task): Promise<FileLook[]> => {
    if (isStopped) return [];
    const options = { workerData: databaseUrl, execArgv: [], resourceLimits: LIMITS };
    const thread = idle.pop() ?? new Worker(IMPORT_HISTORY_ENTRY, options);
    if (!all.includes(thread)) all.push(thread.on('error', () => {}));
    thread.postMessage(taskOf());
    for await (const event of on(thread, 'message', { signal, close: ['exit'] })) {
      const answer: Answer = event[0];
      if ('failure' in answer) throw new ExplainedError(...answer.failure);
      if ('playedBytes' in answer) onPlayed(answer.playedBytes);
      else {
        idle.push(thread);
        return answer.looks;
      }
    }
    throw new Error('A thread of the import ended without a result');
  }, count);

  return {
    /** The task is made only when a thread is free for it. */
    run: (taskOf: () => Task) => queue.push(taskOf),
    async look(files: FoundFile[]): Promise<FileLook[]> {
      const size = Math.ceil(files.length / count);
      const parts = range(count).map((index) => files.slice(index * size, (index + 1) * size));
      const looking = parts.filter((some) => some.length > 0).map((some) => queue.push(() => ({ files: some })));
      return (await Promise.all(looking)).flat();
    },
    async stop(): Promise<void> {
      isStopped = true;
      await Promise.all(all.map((thread) => thread.terminate()));
    },
  };
}
