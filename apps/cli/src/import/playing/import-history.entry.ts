import { parentPort, workerData } from 'node:worker_threads';
import { ExplainedError } from '@linepulse/base';
import { Database } from '@linepulse/store';
import { look } from '../finding/look.ts';
import { playSpan } from './play-span.ts';
import { type Answer, type Task, timetableLoader } from './threads.ts';

const db = new Database(workerData);
const timetablesWith = timetableLoader(db);
const answer = (message: Answer) => parentPort?.postMessage(message);

parentPort?.on('message', async (task: Task) => {
  try {
    if ('files' in task) return answer({ looks: task.files.map(look) });
    await playSpan(task.span, task.setting, { db, timetablesWith, onPlayed: (playedBytes) => answer({ playedBytes }) });
    answer({ looks: [] });
  } catch (error) {
    if (!(error instanceof ExplainedError)) throw error;
    answer({ failure: [error.code, error.message, error.advice] });
  }
});
