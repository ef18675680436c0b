import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadConfig } from '@linepulse/config';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';

const BUNDLE = fileURLToPath(new URL('../../../../dist/apps/cli/linepulse.js', import.meta.url));
const FEED = 'https://example.org/trips.pb';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'linepulse-init-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

const linepulse = (...args: string[]) =>
  spawnSync(process.execPath, [BUNDLE, ...args], { cwd: folder, encoding: 'utf8' });

describe('linepulse init', () => {
  it('writes a config that loads, and says which variable holds the key', () => {
    const path = join(folder, 'my city/a.yaml');
    const { status, stdout } = linepulse('init', FEED, '--header', 'X-Key: k-123', '--output', 'my city/a.yaml');
    expect(status).toBe(0);
    expect(stdout).toContain('export FEED_X_KEY=');
    expect(stdout).toContain("linepulse up --config 'my city/a.yaml'");
    expect(stdout + readFileSync(path, 'utf8')).not.toContain('k-123');
    expect(loadConfig(path, { FEED_X_KEY: 'k-123' }).networks[0]?.feeds).toMatchObject([
      { id: 'trips', url: FEED, headers: { 'x-key': 'k-123' } },
    ]);
  });

  it('never overwrites a file', () => {
    writeFileSync(join(folder, 'linepulse.yaml'), 'mine');
    expect(linepulse('init', FEED)).toMatchObject({ status: 1, stderr: expect.stringContaining('already exists') });
    expect(readFileSync(join(folder, 'linepulse.yaml'), 'utf8')).toBe('mine');
  });

  it('writes nothing for an address that is not a URL', () => {
    expect(linepulse('init', 'example.org')).toMatchObject({ status: 2, stderr: expect.stringContaining('https://') });
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('linepulse preset', () => {
  it('lists the presets from any folder', () => {
    expect(linepulse('preset').stdout.match(/^\w+/gm)).toEqual(['boston', 'helsinki', 'netherlands']);
  });

  it('prints one as a file that loads', () => {
    const path = join(folder, 'linepulse.yaml');
    writeFileSync(path, linepulse('preset', 'Helsinki').stdout);
    expect(loadConfig(path, {}).networks[0]?.timeZone).toBe('Europe/Helsinki');
  });
});
