import type { Runtime } from '@linepulse/pipeline';
import { z } from 'zod';
import { instant, number, text } from '../http/fields.ts';
import { findingSchema, presentFindings, timeOfMs } from './findings.ts';

export const timetableStatusSchema = z.object({
  state: z
    .enum(['none', 'importing', 'ready', 'failed'])
    .describe('After a failed check, an older one may still serve.'),
  error: z.object({ code: z.string(), message: z.string(), advice: text }).nullable(),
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
  const { redact, timetables } = runtime;
  const { state, error, inForce, checkedAtMs, nextCheckAtMs } = await timetables.status(network);
  const timetable = inForce?.timetable;
  return {
    state,
    error: error && { code: error.code, message: redact(error.message), advice: error.advice && redact(error.advice) },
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
