import { hfpMessage, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { expect, it } from 'vitest';
import { newFeedState } from '../../index.ts';
import { HfpReader } from '../reader.ts';
import { diffHfp } from './batch.ts';

it('publishes a vehicle on one line at a time, so that no shard overtakes another with an older position', () => {
  const messages = ['r1', 'r1', 'r2', 'r1'].map((route, index) => hfpMessage(START + 6 + index, { fields: { route } }));
  const options = { heartbeatSeconds: 60, evictAfterPolls: 30 };
  const diffs = diffHfp(newFeedState(), new HfpReader().read(messages, []), options);
  expect(diffs.map(({ publication }) => publication.changes.map(({ value }) => value))).toMatchObject([
    [{ line: 'r1' }, { line: 'r1' }],
    [{ line: 'r2' }],
    [{ line: 'r1' }],
  ]);
});

it('follows a trip anew when its vehicle comes back after it was forgotten', () => {
  const [state, reader] = [newFeedState(), new HfpReader()];
  const options = { heartbeatSeconds: 60, evictAfterPolls: 30 };
  const kinds = [6, 7, 21, 400, 401, 411].flatMap((second) =>
    diffHfp(state, reader.read([hfpMessage(START + second)], []), options)
      .flatMap(({ publication }) => publication.changes)
      .flatMap(({ entity, kind }) => (entity === 'trip' && kind !== 'heartbeat' ? kind : [])),
  );
  expect(kinds).toEqual(['added', 'missing', 'changed']);
});
