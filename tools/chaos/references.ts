import { startAggregator } from '@linepulse/aggregator';
import { Archive } from '@linepulse/archiver';
import { at } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { startFetcher } from '@linepulse/fetcher';
import { Database } from '@linepulse/store';
import { runLinepulse } from '../testing/cli.ts';
import { ChangeLog } from './change-log.ts';
import { type Batch, playBatches } from './harbour.ts';
import { type History, readHistory } from './history.ts';
import { install, pollRapidly } from './installation.ts';
import { endFeeds, untilPlayed } from './playing.ts';
import { Scope } from './scope.ts';
import type { Services } from './stage.ts';

const PLAY_LIMIT_MS = 1_200_000;

export interface Results {
  history: History;
  changes: string[];
}

/** Plays each tape up to a given snapshot through one worker for each role, with nothing in its way. */
export function undisturbedRun({ redisUrl, postgres }: Services, lasts: number[], batches: Batch[]): Promise<Results> {
  return Scope.run(async (scope) => {
    const addresses = { redisUrl, redisPrefix: 'undisturbed', databaseUrl: await postgres.createDatabase() };
    const installation = await install(scope, addresses);
    const { runtime, tapes } = installation;
    pollRapidly(runtime.config);
    for (const role of [startAggregator, startDiffer, startFetcher]) scope.keep(await role(runtime));
    const log = scope.keep(new ChangeLog(runtime));
    await untilPlayed(installation);
    for (const [index, tape] of tapes.entries()) tape.last = at(lasts, index);
    await playBatches(runtime, batches);
    await untilPlayed(installation, PLAY_LIMIT_MS);
    await endFeeds(installation);
    return { history: await readHistory(runtime.db), changes: await log.finish() };
  });
}

/** What `replay --write` makes of an archive in an empty database. */
export async function replayOf({ redisUrl, postgres }: Services, dataDir: string): Promise<History> {
  const env = { REDIS_URL: redisUrl, DATABASE_URL: await postgres.createDatabase() };
  const replays = (await Archive.networksIn({ dataDir })).map((network) =>
    runLinepulse(['replay', Archive.of(dataDir, network).folder, '--write'], { cwd: dataDir, env }),
  );
  for (const { code, stderr } of await Promise.all(replays)) {
    if (code !== 0 || stderr.includes('set aside')) throw new Error(`A replay: ${stderr}`);
  }
  const db = new Database(env.DATABASE_URL);
  return readHistory(db).finally(() => db.close());
}
