import { at } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { CAUSES, FEED_STATES, type Problem, REDIS_AWAY, type Runtime, readHealth } from '@linepulse/pipeline';
import { STATISTICS } from '@linepulse/statistics';
import { z } from 'zod';
import { instant, text } from '../http/fields.ts';
import { unavailable } from '../http/problems.ts';
import { timeOfMs } from './findings.ts';

const healthProblemSchema = z
  .object({
    code: z.string().describe('A stable name for programs.'),
    severity: z.enum(['fault', 'warning']).describe('Only a fault makes a network unhealthy.'),
    cause: z.enum(CAUSES).describe('Where to mend it.'),
    feed: text.describe('Null if it concerns the whole network.'),
    message: z.string(),
    advice: text.describe('What to do about it.'),
    since: instant.nullable(),
  })
  .meta({ id: 'HealthProblem' });

const problems = z.array(healthProblemSchema).describe('The gravest first.');

export const feedHealthSchema = z.object({
  id: z.string(),
  state: z.enum(FEED_STATES),
  summary: z.string().describe('The state in words, with what to do about it.'),
  problems,
});

export const healthSchema = z
  .object({ healthy: z.boolean(), problems, feeds: z.array(feedHealthSchema) })
  .meta({ id: 'Health' });

export async function healthOf(runtime: Runtime, network: NetworkConfig): Promise<z.output<typeof healthSchema>> {
  const { redact } = runtime;
  const present = ({ code, state, cause, feed, message, advice, sinceMs }: Problem) => ({
    code,
    severity: state ? ('fault' as const) : ('warning' as const),
    cause,
    feed,
    message: redact(message),
    advice: advice && redact(advice),
    since: timeOfMs(sinceMs),
  });
  const { healthy, problems, feeds } = at(await readHealth(runtime, [network], STATISTICS), 0);
  return {
    healthy,
    problems: problems.map(present),
    feeds: feeds.map((feed) => ({ ...feed, summary: redact(feed.summary), problems: feed.problems.map(present) })),
  };
}

/** For an answer that goes on to read from Redis, and would wait for one that is frozen. */
export function needRedis({ problems }: { problems: { code: string }[] }): void {
  if (problems.some(({ code }) => code === REDIS_AWAY.code)) throw unavailable(['Redis']);
}
