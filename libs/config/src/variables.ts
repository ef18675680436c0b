import type { Environment } from './config.ts';

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-([^{}]*))?\})?/g;

/** An empty variable counts as unset, because that is how Compose passes on one that is not set. */
export function variable(env: Environment, name: string): string | undefined {
  return (Object.hasOwn(env, name) && env[name]?.trim()) || undefined;
}

export interface Substitution {
  text: string;
  /** The values that came from the environment. */
  used: string[];
  unset: string[];
  isMalformed: boolean;
}

/** Fills in `${NAME}` and `${NAME:-fallback}`; `$${` is a literal `${`. What is filled in is not read again. */
export function substitute(template: string, env: Environment): Substitution {
  const used: string[] = [];
  const unset: string[] = [];
  let isMalformed = false;
  const text = template.replace(REFERENCE, (reference, name?: string, fallback?: string) => {
    if (name === undefined) {
      isMalformed ||= reference === '${';
      return '${';
    }
    const value = variable(env, name);
    if (value !== undefined) used.push(value);
    else if (fallback === undefined) unset.push(name);
    return value ?? fallback ?? '';
  });
  return { text, used, unset, isMalformed };
}
