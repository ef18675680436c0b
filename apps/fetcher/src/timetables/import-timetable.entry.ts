import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '@linepulse/base';
import { importTimetable, serializeTimetable, summaryOf } from '@linepulse/timetable';
import type { ThreadMessage } from './import-thread.ts';

const send = (message: ThreadMessage) => parentPort?.postMessage(message);

let sentPercent = 0;
function onProgress(fraction: number): void {
  const percent = Math.floor(fraction * 100);
  if (percent > sentPercent) send({ kind: 'progress', fraction });
  sentPercent = percent;
}

try {
  const timetable = await importTimetable(workerData, { onProgress });
  send({ kind: 'imported', summary: summaryOf(timetable), bytes: serializeTimetable(timetable) });
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  send({ kind: 'refused', code: error.code, message: error.message, advice: error.advice });
}
