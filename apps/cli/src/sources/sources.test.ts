import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { networkFromOptions } from '@linepulse/config';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { folderOfFeeds } from './folder.ts';
import { claimHistory, inDatabase, inFolder, inRedis, refuseOtherDatabase } from './places.ts';

const runtimes = useRuntimes();
const HOST = 'http://127.0.0.1:1';
const trips = (agency: string, key = 'sesame') => `${HOST}/tripupdates?api_key=${key}&agency=${agency}`;
const [SF, AC, VEHICLES] = [trips('SF'), trips('AC'), `${HOST}/vehiclepositions?agency=SF`];
const networkOf = (...feeds: string[]) => networkFromOptions({ feeds, headers: [] });

/** As `up --feed` does in the default data directory. */
async function open(dataDir: string, feeds: string[], sameCity = false, headers: string[] = []) {
  const network = networkFromOptions({ feeds, headers });
  const folder = folderOfFeeds(dataDir, network, feeds, sameCity);
  await claimHistory([inFolder(join(dataDir, folder))], [network], { sameCity, hasMadeUpIds: true });
  return { folder, ids: network.feeds.map(({ id }) => id) };
}

it.each([
  [SF, AC],
  [`${HOST}/trips?operator=10001`, `${HOST}/trips?operator=10002`],
  [`${HOST}/r/0b6c3f52-9d1e-4a77-8c21-5e9f0a7d3b14`, `${HOST}/r/7e21aa90-13cd-4f08-b6a5-c4d8e2f19b63`],
  [
    `${HOST}/rt?dataset=0b6c3f52-9d1e-4a77-8c21-5e9f0a7d3b14`,
    `${HOST}/rt?dataset=7e21aa90-13cd-4f08-b6a5-c4d8e2f19b63`,
  ],
])('gives %s and %s a folder each', async (one, other) => {
  const dataDir = scratchFolder();
  expect((await open(dataDir, [one])).folder).not.toBe((await open(dataDir, [other])).folder);
});

it('tells cities apart by a header, but not by a key or a standard header', async () => {
  const dataDir = scratchFolder();
  const folderWith = async (...headers: string[]) => (await open(dataDir, [`${HOST}/trips`], false, headers)).folder;
  const folder = await folderWith('X-Agency: SF', 'X-Api-Key: sesame');
  expect(await folderWith('X-Agency: AC', 'X-Api-Key: sesame')).not.toBe(folder);
  expect(await folderWith('X-Agency: SF', 'Authorization: other', 'Accept: */*', 'User-Agent: board')).toBe(folder);
});

it('keeps its folder and ids through a new key, another order, a new feed and a move, and stores no key', async () => {
  const dataDir = scratchFolder();
  const { folder } = await open(dataDir, [SF, VEHICLES]);
  expect(await open(dataDir, [VEHICLES, trips('SF', 'other')])).toEqual({ folder, ids: ['vehicles', 'trips'] });
  const more = await open(dataDir, [`${HOST}/ferry-trips`, SF, VEHICLES]);
  expect(more).toEqual({ folder, ids: [expect.stringMatching(/^trips-/), 'trips', 'vehicles'] });
  const moved = [`${HOST}/ferry-trips`, `${HOST}/v2/feed`, VEHICLES];
  await expect(open(dataDir, moved)).rejects.toMatchObject({ advice: expect.stringContaining('--same-city') });
  expect(await open(dataDir, moved, true)).toEqual(more);
  expect(await open(dataDir, moved)).toEqual(more);
  expect(readFileSync(join(dataDir, folder, 'sources.json'), 'utf8')).not.toMatch(/sesame|other/);
});

it("gives the release's folder to the first command that opens it", async () => {
  const dataDir = scratchFolder();
  const released = '127.0.0.1-1cqego1';
  mkdirSync(join(dataDir, released));
  expect((await open(dataDir, [VEHICLES, SF])).folder).toBe(released);
  expect((await open(dataDir, [AC])).folder).not.toBe(released);
});

it('keeps another city out of a shared Redis, and notes it nowhere', async () => {
  const { broker, dataDir } = await runtimes.open();
  await claimHistory([inRedis(broker)], [networkOf(SF)], {});
  const places = [inFolder(dataDir), inRedis(broker)];
  await expect(claimHistory(places, [networkOf(AC)], {})).rejects.toMatchObject({ code: 'other-feeds' });
  await claimHistory(places, [networkOf(SF)], {});
});

it('refuses `up`, and the writing of an archive, on a database that holds another city', async () => {
  const { db, options, dataDir } = await runtimes.open();
  await db.transaction((query) => claimHistory([inDatabase(query)], [networkOf(SF)], {}));
  await claimHistory([inFolder(dataDir)], [networkOf(AC)], {});
  await expect(refuseOtherDatabase(db.query, dataDir, 'default')).rejects.toThrow('other feeds');
  const env = { DATABASE_URL: options.databaseUrl };
  const refused = await runLinepulse(['up', '--port', '0', '--feed', AC], { cwd: scratchFolder(), env });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/from other feeds.*--same-city/s) });
});
