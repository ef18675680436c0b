import { InputError } from '@linepulse/base';
import type { z } from 'zod';

const MAX_LISTED = 50;

export type KeyPath = readonly PropertyKey[];

export interface Mistake {
  line: number;
  path: KeyPath;
  /** What is wrong, then the fix. It continues a sentence that starts with the key. */
  problem: string;
}

/** A key is cut where it stops looking like one: the rest may be a URL, or a secret that lost its colon. */
function showKey(key: PropertyKey): string {
  const [plain = ''] = /^[\p{L}\d_.-]{0,64}/u.exec(String(key)) ?? [];
  return plain === String(key) ? plain : `${plain}…`;
}

function describe(file: string, { line, path, problem }: Mistake): string {
  return `${file}:${line}: ${path.map(showKey).join('.') || 'The file'} ${problem}`;
}

export function configError(file: string, mistakes: Mistake[]): InputError {
  const all = new Set(mistakes.toSorted((a, b) => a.line - b.line).map((mistake) => describe(file, mistake)));
  const lines = [...all].slice(0, MAX_LISTED);
  if (all.size > MAX_LISTED) lines.push(`… and ${all.size - MAX_LISTED} more.`);
  if (all.size > 1) lines.unshift(`${file} has ${all.size} mistakes:`);
  return new InputError('bad-config', lines.join('\n  '));
}

/** Zod wraps what is wrong with a key or with one form of a value; people need the inner message. */
export function problemsOf(issues: readonly z.core.$ZodIssue[], parent: KeyPath = []): Omit<Mistake, 'line'>[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, path);
    const form = issue.code === 'invalid_union' ? issue.errors.find((errors) => !errors.some(isOtherForm)) : undefined;
    return form ? problemsOf(form, path) : [{ path, problem: issue.message }];
  });
}

const isOtherForm = ({ code, path }: z.core.$ZodIssue) => path.length === 0 && code !== 'custom';

/** Checks a value that comes from an option or a variable rather than from a file. */
export function checked<Value>(name: string, schema: z.ZodType<Value>, typed: string): Value {
  const result = schema.safeParse(typed);
  if (result.success) return result.data;
  throw new InputError('usage', `${name} ${result.error.issues[0]?.message}`);
}
