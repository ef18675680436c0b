import { at } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { isoTime, toSeconds } from '@linepulse/model';
import { CAUSES, FEED_STATES, type Gap, type Problem, REDIS_AWAY, type Runtime, readHealth } from '@linepulse/pipeline';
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

const gapSchema = z
  .object({
    from: instant,
    to: instant.describe('The same as `from` for one message that was set aside.'),
    code: z.string().describe('A stable name for programs.'),
    message: z.string().describe('Why.'),
  })
  .meta({ id: 'Gap' });

const presentGap = ({ sinceMs, untilMs, code, message }: Gap) => ({
  from: isoTime(toSeconds(sinceMs)),
  to: isoTime(toSeconds(untilMs) + Number(sinceMs < untilMs)),
  code,
  message,
});

export const feedHealthSchema = z.object({
  id: z.string(),
  state: z.enum(FEED_STATES),
  summary: z.string().describe('The state in words, with what to do about it.'),
  problems,
  gaps: z.array(gapSchema).describe('The latest times from which input is missing, newest first.'),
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
    feeds: feeds.map((feed) => ({
      ...feed,
      summary: redact(feed.summary),
      problems: feed.problems.map(present),
      gaps: feed.gaps.map(presentGap),
    })),
  };
}

/** For an answer that goes on to read from Redis, and would wait for one that is frozen. */
export function needRedis({ problems }: { problems: { code: string }[] }): void {
  if (problems.some(({ code }) => code === REDIS_AWAY.code)) throw unavailable(['Redis']);
}
