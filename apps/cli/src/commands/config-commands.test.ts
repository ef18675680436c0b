import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig, networkFromOptions } from '@linepulse/config';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { beforeEach, describe, expect, it } from 'vitest';
import { claimHistory, inFolder } from '../sources/places.ts';

const FEED = 'https://example.org/trips.pb';

let folder: string;
beforeEach(() => {
  folder = scratchFolder();
});

const linepulse = (...args: string[]) => runLinepulse(args, { cwd: folder });

describe('linepulse init', () => {
  it('writes a config that loads, and says which variable holds the key', async () => {
    const path = join(folder, 'my city/a.yaml');
    const { code, stdout } = await linepulse('init', FEED, '--header', 'X-Key: k-123', '--output', 'my city/a.yaml');
    expect(code).toBe(0);
    expect(stdout).toContain('export FEED_X_KEY=');
    expect(stdout).toContain("linepulse up --config 'my city/a.yaml'");
    expect(stdout + readFileSync(path, 'utf8')).not.toContain('k-123');
    expect(loadConfig(path, { FEED_X_KEY: 'k-123' }).networks[0]?.feeds).toMatchObject([
      { id: 'trips', url: FEED, headers: { 'x-key': 'k-123' } },
    ]);
  });

  it('says how to go on with the history that `up --feed` has stored', async () => {
    const history = inFolder(join(folder, '.linepulse/earlier'));
    await claimHistory([history], [networkFromOptions({ feeds: [FEED], headers: [] })], {});
    expect((await linepulse('init', FEED)).stdout).toContain('--config linepulse.yaml --data-dir .linepulse/earlier');
    expect((await linepulse('init', 'https://example.com/', '--output', 'b.yaml')).stdout).not.toContain('--data-dir');
  });

  it('never overwrites a file', async () => {
    writeFileSync(join(folder, 'linepulse.yaml'), 'mine');
    expect(await linepulse('init', FEED)).toMatchObject({ code: 1, stderr: expect.stringContaining('already exists') });
    expect(readFileSync(join(folder, 'linepulse.yaml'), 'utf8')).toBe('mine');
  });

  it('writes nothing for an address that is not a URL', async () => {
    expect(await linepulse('init', 'example.org')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('https://'),
    });
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('linepulse preset', () => {
  it('lists the presets from any folder', async () => {
    expect((await linepulse('preset')).stdout.match(/^\w+/gm)).toEqual(['boston', 'helsinki', 'netherlands']);
  });

  it('prints one as a file that loads', async () => {
    const path = join(folder, 'linepulse.yaml');
    writeFileSync(path, (await linepulse('preset', 'Helsinki')).stdout);
    expect(loadConfig(path, {}).networks[0]?.timeZone).toBe('Europe/Helsinki');
  });
});
