import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '@linepulse/model';
import { stringify } from 'yaml';
import { startLinepulse } from '../testing/cli.ts';

export interface Up {
  url: string;
  folder: string;
  stop(): Promise<void>;
}

/**
 * Runs `linepulse up` in a folder of its own, with no basemap. Without networks, it runs the simulated city.
 * @param files are put beside the config
 */
export async function startUp(networks?: object, files: Record<string, string> = {}): Promise<Up> {
  const cwd = await mkdtemp(join(tmpdir(), 'linepulse-web-'));
  const config = networks && { 'config.yaml': stringify({ networks, server: { basemap: 'off' } }) };
  for (const [name, text] of Object.entries({ ...files, ...config })) await writeFile(join(cwd, name), text);
  const source = config ? ['--config', 'config.yaml'] : [];
  const command = startLinepulse(['up', '--port', '0', '--data-dir', 'data', ...source], { cwd });
  const [, url = ''] = await command.prints(/running at (\S+)/);
  return {
    url,
    folder: cwd,
    async stop() {
      await command.stop();
      await rm(cwd, { recursive: true, force: true });
    },
  };
}

/** Waits out a service that is too busy to answer. */
export async function getAnswer<Answer>(url: string): Promise<Answer> {
  const response = await fetch(url);
  if (response.status === 503) return sleep(1_000).then(() => getAnswer(url));
  if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
  return (await response.json()) as Answer;
}

/** A weekday's morning rush, long past, which starts when it is first asked for and runs faster than life. */
export function rushHourClock(pace: number): Clock {
  const rushMs = Date.parse('2025-03-04T07:00:00Z');
  let startMs: number | undefined;
  return () => {
    startMs ??= Date.now();
    return rushMs + (Date.now() - startMs) * pace;
  };
}
