import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import { type Config, type Environment, loadConfig } from '@linepulse/config';
import { onTestFinished } from 'vitest';

/** Saves a config in a folder that lasts as long as the test. */
export function saved(content: string | Buffer): string {
  const folder = mkdtempSync(join(tmpdir(), 'linepulse-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'linepulse.yaml');
  writeFileSync(path, content);
  return path;
}

export const load = (content: string | Buffer, env: Environment = {}): Config => loadConfig(saved(content), env);

/** What the user is told about a config that does not load, without the folder. */
export function refusal(content: string | Buffer, env: Environment = {}): string {
  const path = saved(content);
  try {
    loadConfig(path, env);
  } catch (error) {
    if (error instanceof InputError) return error.message.replaceAll(path, 'linepulse.yaml');
    throw error;
  }
  throw new Error('The config was accepted.');
}

/** A config whose one feed has these lines, from line 5 on. */
export const withFeed = (...lines: string[]): string =>
  `networks:\n  harbour:\n    feeds:\n      trips:\n${lines.map((line) => `        ${line}\n`).join('')}`;

export const URL_LINE = 'url: https://example.org/trips.pb';
export const MINIMAL = withFeed(URL_LINE);
