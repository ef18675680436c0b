import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '@linepulse/base';
import type { Config, Environment } from './config.ts';
import { loadConfig } from './load.ts';

// This file and the bundle both lie three folders below the package.
const FOLDER = fileURLToPath(new URL('../../../presets', import.meta.url));
const EXTENSION = '.yaml';

export const presetNames = (): string[] =>
  readdirSync(FOLDER)
    .filter((file) => file.endsWith(EXTENSION))
    .map((file) => basename(file, EXTENSION))
    .sort();

function presetPath(typed: string): string {
  const names = presetNames();
  const name = typed.toLowerCase();
  if (names.includes(name)) return join(FOLDER, name + EXTENSION);
  throw new InputError('usage', 'There is no preset of that name.', `Choose from ${names.join(', ')}.`);
}

export const presetText = (name: string): string => readFileSync(presetPath(name), 'utf8');

/** A preset counts as changed when it is chosen: the dates of a package's files say nothing. */
export const loadPreset = (name: string, env: Environment): Config => ({
  ...loadConfig(presetPath(name), env),
  revisionMs: Date.now(),
});
