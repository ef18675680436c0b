import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError } from '@linepulse/base';
import type { TimetableSummary } from '@linepulse/timetable';
import { IMPORT_TIMETABLE_ENTRY } from '../entries.ts';

interface Imported {
  summary: TimetableSummary;
  bytes: Uint8Array;
}

export type ThreadMessage =
  | { kind: 'progress'; fraction: number }
  | ({ kind: 'imported' } & Imported)
  | { kind: 'refused'; code: string; message: string; advice: string | null };

/** An import's garbage is short-lived, so more room for it would only raise the peak. */
const LIMITS = { maxYoungGenerationSizeMb: 24 };

let lastImport: Promise<unknown> = Promise.resolve();

/** Imports beside the polls, and one timetable at a time, so that several networks do not add up their memory. */
export function importInThread(path: string, onProgress: (fraction: number) => void, signal: AbortSignal) {
  const imported = lastImport.then(() => runThread(path, onProgress, signal));
  lastImport = Promise.allSettled([imported]).then(() => {});
  return imported;
}

async function runThread(path: string, onProgress: (fraction: number) => void, signal: AbortSignal): Promise<Imported> {
  signal.throwIfAborted();
  const thread = new Worker(IMPORT_TIMETABLE_ENTRY, { workerData: path, execArgv: [], resourceLimits: LIMITS });
  try {
    for await (const event of on(thread, 'message', { signal, close: ['exit'] })) {
      const message: ThreadMessage = event[0];
      if (message.kind === 'imported') return message;
      if (message.kind === 'refused') throw new InputError(message.code, message.message, message.advice);
      onProgress(message.fraction);
    }
    throw new Error('The import ended without a result');
  } finally {
    await thread.terminate();
  }
}
