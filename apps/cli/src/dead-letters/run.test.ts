import { startDiffer } from '@linepulse/differ';
import type { Reject } from '@linepulse/model';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { aSnapshot, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { publish } from '@linepulse/tools/testing/pipeline';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();
const broken = (id: string): Reject => ({
  entity: 'trip',
  outcome: 'error',
  reason: 'undecodable',
  id,
  detail: 'Cut short',
});

it('lists the dead letters of every feed, newest first, as text that cannot steer a terminal or as JSON', async () => {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer);
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK, { rejects: [broken('e1')] }));
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 1, { rejects: [broken('e\u001b[2J\n2')] }), 'other');
  const env = { REDIS_URL: runtime.options.redisUrl, LINEPULSE_PREFIX: runtime.options.redisPrefix };
  const run = (...args: string[]) => runLinepulse(['dead-letters', ...args], { env, cwd: runtime.dataDir });

  const [all, one, none] = await Promise.all([run(), run('--feed', 'trips', '--json'), run('--feed', 'tirps')]);
  expect(all.stdout.split('\n')).toEqual([
    '2026-01-05T08:00:01Z  city/other  trip e [2J 2  undecodable: Cut short',
    '2026-01-05T08:00:00Z  city/trips  trip e1  undecodable: Cut short',
    '',
  ]);
  expect(JSON.parse(one.stdout)).toMatchObject({ network: 'city', feed: 'trips', id: 'e1' });
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining('city/trips') });
});

it('says so when nothing is running', async () => {
  const outcome = await runLinepulse(['dead-letters'], { cwd: scratchFolder() });
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('No Linepulse is running') });
});
