import { HfpReader } from '@linepulse/hfp';
import { range } from '@linepulse/model';
import { readChanges, readOpenQuality } from '@linepulse/queues';
import { serveApi } from '@linepulse/tools/testing/api';
import { hfpMessage, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { send } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { createDiffer } from './differ.ts';

const runtimes = useRuntimes();
const FEED = { network: 'city', feed: 'trips' };
const VEHICLES = 60;
const SECONDS = 7;
const REPEATS = 2;
const STEPS_PER_PROCESS = 5;

it('publishes a busy feed once, and shows its latest, though a new process keeps taking over', async () => {
  const runtime = await runtimes.open({ clock: () => START * 1000 });
  const { broker } = runtime;
  const journalKey = broker.keys('city').named('feed:trips:journal');
  const reader = new HfpReader();
  const journalLengths: number[] = [];
  let step = createDiffer(runtime, FEED);
  for (const second of range(SECONDS)) {
    const messages = range(VEHICLES).map((number) =>
      hfpMessage(START + 6 + second, { vehicle: `0018/${number}`, fields: { dl: -second } }),
    );
    for (const _repeat of range(REPEATS)) {
      await send(runtime, { type: 'hfp', batch: reader.read(messages, []) });
      await step();
      journalLengths.push(await broker.redis.llen(journalKey));
      if (journalLengths.length % STEPS_PER_PROCESS === 0) step = createDiffer(runtime, FEED);
    }
  }

  expect(journalLengths).toEqual(range(REPEATS * SECONDS).map((index) => index % STEPS_PER_PROCESS));
  const changes = (await readChanges(broker, 'city', null)).flatMap((entry) => entry.changes);
  expect(changes).toHaveLength(VEHICLES * SECONDS);
  expect(await readOpenQuality(broker, FEED)).toMatchObject([{ messages: REPEATS * SECONDS }]);
  const shown = await (await serveApi(runtime)).list<{ delay: number }>('vehicles');
  expect(shown.map(({ delay }) => delay)).toEqual(range(VEHICLES).map(() => SECONDS - 1));
});
