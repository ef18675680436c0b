import { ExplainedError, messageOf } from '@linepulse/base';
import type { Finding } from '@linepulse/model';

/** What one check came to. Only a `fault` keeps Linepulse from doing its job. */
export interface Verdict {
  level: 'ok' | 'note' | 'fault';
  text: string;
}

export const ok = (text: string): Verdict => ({ level: 'ok', text });
export const note = (text: string): Verdict => ({ level: 'note', text });
export const fault = (text: string): Verdict => ({ level: 'fault', text });

export const notesOf = (findings: readonly Finding[]): Verdict[] =>
  findings.map(({ message, example }) => note(example ? `${message}\nFor example: ${example}` : message));

/** Prints the verdicts of a check. One that throws has found a fault. */
export type Check = (subject: string, run: () => Verdict[] | Promise<Verdict[]>) => Promise<void>;

export const faultOf = (error: unknown): Verdict =>
  fault(error instanceof ExplainedError && error.advice ? `${error.message}\n${error.advice}` : messageOf(error));
