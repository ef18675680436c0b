import type { Records } from '@linepulse/base';
import { joinKey, type Reject } from '@linepulse/model';

export const MAX_DEAD_LETTERS = 500;
const MAX_TEXT_LENGTH = 300;

export interface DeadLetter extends Omit<Reject, 'outcome'> {
  /** The time of the snapshot that first held it. */
  time: number;
}

/** Files each broken entity once for each reason, keeping the newest when there are too many. */
export function fileDeadLetters(letters: Records<DeadLetter>, rejects: readonly Reject[], time: number): void {
  const errors = rejects.filter(({ outcome }) => outcome === 'error').slice(0, MAX_DEAD_LETTERS);
  for (const { entity, reason, id, detail } of errors) {
    const letter = { entity, reason, id: id.slice(0, MAX_TEXT_LENGTH), detail: detail.slice(0, MAX_TEXT_LENGTH), time };
    const key = joinKey(entity, reason, letter.id);
    if (!letters.get(key)) letters.set(key, letter);
  }
  if (letters.size <= MAX_DEAD_LETTERS) return;
  const newestFirst = [...letters].sort(([, a], [, b]) => b.time - a.time);
  for (const [key] of newestFirst.slice(MAX_DEAD_LETTERS)) letters.delete(key);
}
