import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '@linepulse/config';
import { DAY, HOUR } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import type { CityOptions } from '@linepulse/simulator';
import { SIMULATED_PAST_ENTRY } from '../entries.ts';
import { usageError } from '../options.ts';

const USUAL_DAYS = 14;
const MOST_DAYS = 28;
const MADE_FILE = 'past-made';

export interface PastJob {
  from: number;
  until: number;
  config: Config;
  databaseUrl: string;
  dataDir: string;
}

/** How much history the simulated city is given. */
export function pastSeconds(env: NodeJS.ProcessEnv): number {
  const days = Number(env.LINEPULSE_DEMO_DAYS || USUAL_DAYS);
  if (days >= 0 && days <= MOST_DAYS) return Math.round(days * DAY);
  throw usageError('LINEPULSE_DEMO_DAYS is no number of days that can be made.', `Give 0 to ${MOST_DAYS}.`);
}

/** The live workers play the last hour before the history is made, or less where little of a past is asked for. */
export const recentSeconds = (historySeconds: number): number => Math.min(HOUR, Math.ceil(historySeconds / 10) || HOUR);

/**
 * What there is to find: a punctual line whose afternoons got worse on a date, a stretch that was always slow, and
 * predictions that fail further ahead.
 */
export const story = (fromDate?: string): Partial<CityOptions> => ({
  slowdowns: [
    { line: '34', share: 3, hours: [13, 19], direction: 0, stops: [1, 5], ...(fromDate && { fromDate }) },
    { line: '4', share: 1.2, direction: 0, stops: [9, 10] },
  ],
  predictionBias: 0.2,
});

/** Imports the city's past in a process of its own, once for a data folder. One that was cut short starts again. */
export async function makePast({ log }: Runtime, job: PastJob, signal: AbortSignal): Promise<void> {
  const madeFile = join(job.dataDir, MADE_FILE);
  if (job.from === job.until || existsSync(madeFile) || signal.aborted) return;
  log.info("Making the city's history in the background");
  // In a group of its own, so that Ctrl-C ends it through the signal and is not taken for a failure.
  const child = fork(SIMULATED_PAST_ENTRY, { execArgv: [], serialization: 'advanced', detached: true, signal });
  child.send(job);
  const [code] = await once(child, 'exit').catch((error) => [error]);
  if (signal.aborted) return;
  if (code !== 0) return log.warn(`The city's history could not be made (${code}). The next start tries again.`);
  await writeFile(madeFile, '');
  log.info("The city's history is ready");
}
