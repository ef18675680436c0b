import { ExplainedError, messageOf } from '@linepulse/base';
import type { Finding } from '@linepulse/model';
import { type Problem, redisRefusalIn } from '@linepulse/pipeline';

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

export function faultOf(error: unknown): Verdict {
  const explained = error instanceof ExplainedError ? error : redisRefusalIn(error);
  return fault(explained?.advice ? `${explained.message}\n${explained.advice}` : messageOf(error));
}

/** For a problem that the judgement of health has found. */
export function verdictOf(
  problem: Pick<Problem, 'feed' | 'message' | 'advice'>,
  isFault: boolean,
  since: string | null,
): Verdict {
  const { feed, message, advice } = problem;
  const lines = [feed ? `Feed ${feed}: ${message}` : message, since && `Since ${since}.`, advice];
  return (isFault ? fault : note)(lines.filter(Boolean).join('\n'));
}
