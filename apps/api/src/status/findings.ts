import { type Finding, isoTime, toSeconds } from '@linepulse/model';
import type { Runtime, SourceStatus } from '@linepulse/pipeline';
import { z } from 'zod';
import { instant, text } from '../http/fields.ts';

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

export const lastErrorSchema = z
  .object({ code: z.string(), message: z.string(), advice: text.describe('What to do about it.'), time: instant })
  .nullable();

export const timeOfMs = (ms: number | null | undefined): string | null => (ms ? isoTime(toSeconds(ms)) : null);

export function presentError({ redact }: Runtime, error: SourceStatus['lastError'] | null | undefined) {
  if (!error) return null;
  const { code, message, advice, atMs } = error;
  return { code, message: redact(message), advice: advice && redact(advice), time: isoTime(toSeconds(atMs)) };
}
