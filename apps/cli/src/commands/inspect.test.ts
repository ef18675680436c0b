import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { parseJsonLines } from '@linepulse/tools/testing/corpus';
import { startFeedServer } from '@linepulse/tools/testing/feed-server';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { march } from '@linepulse/tools/testing/snapshots';
import { timetableZip } from '@linepulse/tools/testing/timetables';
import { afterAll, describe, expect, it } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'linepulse-inspect-'));
const server = await startFeedServer();
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await server.close();
});

const inspect = (...args: string[]) => runLinepulse(['inspect', ...args], { cwd: folder });

function saved(name: string, bytes: Uint8Array): string {
  writeFileSync(join(folder, name), bytes);
  return name;
}

const time = march('08:05');
const zip = timetableZip({ calls: { t1: 'A 08:00, B 08:10, C 08:20' } });
const stops = [{ stop: 'B', time: march('08:13') }];
const body = feedBody({
  time,
  trips: [
    { tripId: 't1', stops },
    { tripId: 'x9', stops },
  ],
  vehicles: [{ id: 'v9', tripId: 't1', lat: 60.01, lon: 25, time }],
  alerts: [{ entityId: 'a1', header: 'Lift \x1b[2J\x9b31m closed\nSource     forged' }],
});
const ARGS = [saved('feed.pb.gz', gzipSync(body)), '--gtfs', saved('gtfs.zip', zip)];
const CONTROL_CHARACTER = /[^\P{Cc}\n]/u;

describe('linepulse inspect', () => {
  it('prints one object a line, and gives a vehicle the delay of its trip', async () => {
    const { code, stdout } = await inspect(...ARGS, '--json');
    expect(code).toBe(0);
    expect(stdout).not.toMatch(CONTROL_CHARACTER);
    expect(parseJsonLines(stdout)).toMatchObject([
      { entity: 'trip', tripId: 't1', serviceDate: '20270310', line: 'r1', status: 'running', stop: 'B', delay: 180 },
      { entity: 'trip', tripId: 'x9', delay: null },
      { entity: 'vehicle', id: 'v9', lat: 60.01, speed: null, line: 'r1', delay: 180, time: '2027-03-10T08:05:00Z' },
      { entity: 'alert', id: 'a1' },
    ]);
  });

  it('explains a snapshot in one screen of plain text', async () => {
    const { stdout } = await inspect(...ARGS);
    expect(stdout).toMatch(/Matched +1 of 2 scheduled trips \(50 %\)/);
    expect(stdout).toMatch(/Delays +known for 1 running trip, unknown for 1\n +median 3 min late/);
    expect(stdout).toMatch(/What is wrong with the feed.*Example: trip x9/s);
    expect(stdout).not.toMatch(CONTROL_CHARACTER);
    expect(stdout.match(/^Source/gm)).toHaveLength(1);
    expect(stdout.split('\n').length).toBeLessThan(24);
  });

  it('takes the time of a file without one from its name, else from when it was modified', async () => {
    utimesSync(join(folder, saved('undated.pb', feedBody({}))), 0, march('09:00'));
    expect((await inspect(saved(`${time}.pb`, feedBody({})))).stdout).toContain("08:05:00Z, from the file's name");
    expect((await inspect('undated.pb')).stdout).toContain('09:00:00Z, when the file was last modified');
  });

  it('fetches the feed and the timetable with the headers given, and prints no key', async () => {
    const old = feedBody({ time: 1_600_000_000, alerts: [{ header: 'Hello k-123 and h-456' }] });
    const url = `${server.serve('/feed', { body: old })}?token=k-123`;
    const { stdout } = await inspect(url, '--header', 'X-Key: h-456', '--gtfs', server.serve('/gtfs', { body: zip }));
    expect(server.requests().map(({ headers }) => headers['x-key'])).toEqual(['h-456', 'h-456']);
    expect(stdout).toMatch(/Test Transit.*The snapshot is [\d,]+ days old/s);
    expect(stdout).not.toMatch(/k-123|h-456/);
  });

  it('says what came instead of a feed, without the key that it repeats', async () => {
    const url = server.serve('/down', { body: '<html>No access for k-123</html>' });
    expect(await inspect(`${url}?token=k-123`)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('An HTML page came instead of GTFS-Realtime: "No access for ***"'),
    });
  });

  it.each([
    { args: ['absent.pb?token=k-123'], code: 1, says: 'absent.pb does not exist' },
    { args: ['.'], code: 1, says: 'is a folder' },
    { args: ['feed.pb.gz', '--header', 'no colon'], code: 2, says: '--header needs a name and a value' },
  ])('refuses $args in a sentence', async ({ args, code, says }) => {
    expect(await inspect(...args)).toMatchObject({ code, stderr: expect.stringContaining(says) });
  });
});
