import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '@linepulse/base';
import { createCity } from '@linepulse/simulator';
import { apiClient } from '@linepulse/tools/testing/api';
import { type RunningCommand, runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { parseJsonLines } from '@linepulse/tools/testing/corpus';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { startFeedServer } from '@linepulse/tools/testing/feed-server';
import { inAnyOrder } from '@linepulse/tools/testing/naive-windows';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { inTurn } from '@linepulse/tools/testing/recorded-feed';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { latestDataDir } from '../data-dirs.ts';

async function up(cwd: string) {
  const command = startLinepulse(['up', '--port', '0'], { cwd });
  const url = at(await command.prints(/is running at (\S+)/), 1);
  return { ...command, ...apiClient(url) };
}

const processesIn = (folder: string) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(folder));

// One data directory goes through its whole life, as starting the embedded services is what takes the time.
describe('a data directory', { timeout: 180_000 }, () => {
  const city = createCity({ lines: 4, vehicles: 16, predictions: 'times' });
  const feed = inTurn(8, (index) => city.tripUpdates(T + index * 100));
  const CLOSED = 'windows?from=2026-01-05T08:00:00Z&to=2026-01-05T08:10:00Z&limit=1000';
  let cwd: string;
  let running: RunningCommand & ReturnType<typeof apiClient>;
  let windows: string[];

  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), 'linepulse-test-'));
    const server = await startFeedServer();
    const trips = { url: server.serve('/feed', feed), interval: '1s' };
    writeFileSync(join(cwd, 'gtfs.zip'), city.timetableZip(2026));
    writeFileSync(
      join(cwd, 'linepulse.yaml'),
      JSON.stringify({ networks: { city: { gtfs: 'gtfs.zip', feeds: { trips } } } }),
    );
    running = await up(cwd);
    return server.close;
  });
  afterAll(async () => {
    await running?.stop();
    rmSync(cwd, { recursive: true, force: true });
  });

  it('gets windows from the config in its folder', async () => {
    await expect.poll(feed.isDone, PATIENTLY).toBe(true);
    await expect
      .poll(() => running.list(`${CLOSED}&dimension=network`), PATIENTLY)
      .toMatchObject([{ partial: false }, { partial: false }]);
    windows = inAnyOrder(await running.list(CLOSED));
    expect(windows.length).toBeGreaterThan(20);
  });

  it('is refused to a second up, and so is its port', async () => {
    const sameFolder = await runLinepulse(['up', '--port', '0'], { cwd });
    expect(sameFolder).toMatchObject({ code: 1, stderr: expect.stringContaining('is using the data directory') });
    const { port } = new URL(running.url);
    const samePort = await runLinepulse(['up', '--port', port, '--feed', 'http://127.0.0.1:1/other'], { cwd });
    expect(samePort).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port} is already in use`) });
    expect(latestDataDir(join(cwd, '.linepulse'))).toBe(join(cwd, '.linepulse'));
  });

  it('has every closed window after SIGKILL, which leaves no process behind', async () => {
    expect(processesIn(cwd)).not.toEqual([]);
    await running.stop('SIGKILL');
    await expect.poll(() => processesIn(cwd), PATIENTLY).toEqual([]);
    running = await up(cwd);
    expect(inAnyOrder(await running.list(CLOSED))).toEqual(windows);
  });

  it('is left at once and cleanly on Ctrl-C', async () => {
    expect(await running.stop('SIGINT')).toMatchObject({ code: 0 });
    expect(processesIn(cwd)).toEqual([]);
  });

  it('has its history and its live state in a copy', async () => {
    const copy = scratchFolder();
    execFileSync('cp', ['-a', `${cwd}/.`, copy]);
    const moved = await up(copy);
    onTestFinished(async () => void (await moved.stop()));
    expect(inAnyOrder(await moved.list(CLOSED))).toEqual(windows);
    expect(await moved.list('windows?dimension=network')).toMatchObject([{}, {}, { partial: true }]);
  });

  it('gives the live run’s rows again from a range of its archive', async () => {
    const { stdout } = await runLinepulse(['replay', '--from', '2026-01-05T08:05Z', '--to', '2026-01-05T08:10Z'], {
      cwd,
    });
    expect(inAnyOrder(parseJsonLines(stdout))).toEqual(windows.filter((row) => row.includes('T08:05:00Z')));
  });

  it('does not play its archive against another timetable', async () => {
    const args = ['up', '--replay', '.linepulse/archive/city', '--gtfs', 'gtfs.zip'];
    expect(await runLinepulse(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('its own') });
  });

  it('is caught up from its archive when a power cut has broken the database', async () => {
    writeFileSync(join(cwd, '.linepulse/database.open'), '');
    truncateSync(join(cwd, '.linepulse/database/global/pg_control'));
    running = await up(cwd);
    await running.prints(/The history is whole again/);
    expect(inAnyOrder(await running.list(CLOSED))).toEqual(windows);
  });

  it('is left as it was by rebuilding its history while it runs', async () => {
    expect(await runLinepulse(['replay', '--write'], { cwd })).toMatchObject({ code: 0, stdout: '' });
    expect(inAnyOrder(await running.list(CLOSED))).toEqual(windows);
  });
});

it.each([
  { args: ['--gtfs', 'gtfs.zip'], code: 2, says: '--gtfs and --areas go with --feed or --replay' },
  {
    args: ['--feed', 'http://127.0.0.1:1/', '--gtfs', 'lost.zip'],
    code: 1,
    says: 'lost.zip, named for the network default, does not exist',
  },
])('starts nothing for $args', async ({ args, code, says }) => {
  expect(await runLinepulse(['up', ...args], { cwd: scratchFolder() })).toMatchObject({
    code,
    stderr: expect.stringContaining(says),
  });
});
