import type { Health } from '@linepulse/api/answers';
import type { Config } from '@linepulse/config';
import { isoTime, toSeconds } from '@linepulse/model';
import { openRuntime, readHealth, readSourceStatus } from '@linepulse/pipeline';
import { findRunningServices } from '@linepulse/services';
import { STATISTICS } from '@linepulse/statistics';
import { latestDataDir, notedApiUrl } from '../data-dirs.ts';
import { surroundingsOf } from '../start.ts';
import { type Check, faultOf, note, ok, type Verdict, verdictOf } from './verdict.ts';

const PATIENCE_MS = 15_000;
const WELL = ok('Usable, fresh data is reaching the database.');

/** Shows the health of an installation that runs: the `up` of the data directory, or workers on the given servers. */
export async function checkRunning(check: Check, config: Config, dataDir: string): Promise<void> {
  const { REDIS_URL, DATABASE_URL } = process.env;
  const folder = latestDataDir(dataDir);
  const apiUrl = (await findRunningServices(folder)) && notedApiUrl(folder);
  if (apiUrl) await askUp(check, apiUrl).catch((error) => check('Health', () => [faultOf(error)]));
  else if (REDIS_URL && DATABASE_URL) await askServers(check, config, dataDir, REDIS_URL, DATABASE_URL);
}

/** Its feeds may have come from its command line, so only it knows them. */
async function askUp(check: Check, apiUrl: string): Promise<void> {
  async function get<Answer>(path: string): Promise<Answer> {
    const response = await fetch(`${apiUrl}/api/v1/networks${path}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) throw new Error(((await response.json()) as { detail: string }).detail);
    return (await response.json()) as Answer;
  }
  for (const { id, origin } of (await get<{ data: { id: string; origin: string }[] }>('?limit=1000')).data) {
    // A recording that has ended needs no fixing.
    if (origin === 'replay') continue;
    await check(`Health of ${id}`, async () => {
      const { healthy, problems, feeds } = await get<Health>(`/${id}/health`);
      const verdicts = problems.map((problem) => verdictOf(problem, problem.severity === 'fault', problem.since));
      return [...summaryOf(healthy, feeds), ...verdicts];
    });
  }
}

function summaryOf(healthy: boolean, feeds: { id: string; state: string; summary: string }[]): Verdict[] {
  const starting = feeds.filter(({ state }) => state === 'starting');
  if (starting.length > 0) return starting.map(({ id, summary }) => note(`Feed ${id}: ${summary}`));
  return healthy ? [WELL] : [];
}

async function askServers(check: Check, config: Config, dataDir: string, redisUrl: string, databaseUrl: string) {
  // A Redis that cannot be opened has been reported already.
  const runtime = await openRuntime({ ...surroundingsOf(config, dataDir, 'warn'), redisUrl, databaseUrl }).catch(
    () => null,
  );
  if (!runtime) return;
  try {
    for (const network of config.networks) {
      await check(`Health of ${network.id}`, async () => {
        const sources = network.feeds.map(({ id }) =>
          readSourceStatus(runtime.broker, { network: network.id, feed: id }),
        );
        // Judging asks the database, and would set up one that Linepulse has never used.
        if ((await Promise.all(sources)).every(({ polledAtMs }) => !polledAtMs)) return [];
        return (await readHealth(runtime, [network], STATISTICS)).flatMap(({ healthy, problems, feeds }) => [
          ...summaryOf(healthy, feeds),
          ...problems.map((problem) =>
            verdictOf(problem, problem.state !== null, problem.sinceMs ? isoTime(toSeconds(problem.sinceMs)) : null),
          ),
        ]);
      });
    }
  } finally {
    await runtime.close();
  }
}
