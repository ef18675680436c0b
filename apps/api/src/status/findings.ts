import { type Finding, isoTime, toSeconds } from '@linepulse/model';
import type { Runtime, SourceStatus } from '@linepulse/pipeline';
import { z } from 'zod';
import { instant, number, text } from '../http/fields.ts';

// These quote what a publisher sent, which may echo a key.

export const findingSchema = z
  .object({ code: z.string(), message: z.string(), count: z.number(), example: text })
  .meta({ id: 'Finding' });

export const presentFindings = ({ redact }: Runtime, findings: readonly Finding[]): Finding[] =>
  findings.map(({ code, message, count, example }) => ({
    code,
    message: redact(message),
    count,
    example: example && redact(example),
  }));

const errorSchema = z.object({ code: z.string(), message: z.string(), advice: text.describe('What to do about it.') });
export const lastErrorSchema = errorSchema.extend({ time: instant }).nullable();

export const timeOfMs = (ms: number | null | undefined): string | null => (ms ? isoTime(toSeconds(ms)) : null);

const redacted = ({ redact }: Runtime, { code, message, advice }: z.output<typeof errorSchema>) => ({
  code,
  message: redact(message),
  advice: advice && redact(advice),
});

export const presentError = (runtime: Runtime, error: SourceStatus['lastError'] | null | undefined) =>
  error ? { ...redacted(runtime, error), time: isoTime(toSeconds(error.atMs)) } : null;

export const timetableStatusSchema = z.object({
  state: z
    .enum(['none', 'importing', 'ready', 'failed'])
    .describe('After a failed check, an older one may still serve.'),
  error: errorSchema.nullable(),
  id: text.describe('Of the timetable in force, as are the figures.'),
  firstDate: text,
  lastDate: text,
  trips: number,
  stopTimes: number,
  findings: z.array(findingSchema),
  lastCheck: instant.nullable(),
  nextCheck: instant.nullable(),
});

export async function timetableStatusOf(
  runtime: Runtime,
  network: string,
): Promise<z.output<typeof timetableStatusSchema>> {
  const { state, error, inForce, checkedAtMs, nextCheckAtMs } = await runtime.timetables.status(network);
  const timetable = inForce?.timetable;
  return {
    state,
    error: error && redacted(runtime, error),
    id: timetable?.id ?? null,
    firstDate: timetable?.dates?.first ?? null,
    lastDate: timetable?.dates?.last ?? null,
    trips: timetable?.tripCount ?? null,
    stopTimes: timetable?.stopTimeCount ?? null,
    findings: presentFindings(runtime, timetable?.findings ?? []),
    lastCheck: timeOfMs(checkedAtMs),
    nextCheck: timeOfMs(nextCheckAtMs),
  };
}
