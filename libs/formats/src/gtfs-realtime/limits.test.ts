import { gzipSync } from 'node:zlib';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PbfWriter } from 'pbf';
import { describe, expect, it } from 'vitest';
import { openFeed } from './feed.ts';

const jsonOf = (entities: string) => Buffer.from(`{"header":{"gtfsRealtimeVersion":"2.0"},"entity":[${entities}`);

describe('a small body that would unfold into millions of parts', () => {
  // None of these is closed, so a parser would call it malformed.
  it.each([
    ['entities', '{},'.repeat(600_000), /500,000 entities/],
    ['objects', `{"a":[${'{},'.repeat(3_100_000)}`, /JSON objects/],
    ['values', `{"a":[${'0,'.repeat(10_100_000)}`, /JSON values/],
  ])('is refused for its %s before JSON is parsed', (_, entities, message) => {
    expect(() => openFeed(gzipSync(jsonOf(entities), { level: 1 }))).toThrow(message);
  });

  it('is not seen in text', () => {
    expect(openFeed(jsonOf(`"\\"${','.repeat(600_000)}"]}`)).entityCount).toBe(1);
  });

  it('is refused before the selectors of its alerts are decoded', () => {
    const [entity, feed] = [new PbfWriter(), new PbfWriter()];
    entity.writeBytesField(5, Buffer.alloc(2_200_000, Buffer.from([0x2a, 0])));
    feed.writeBytesField(2, entity.finish());
    const body = Buffer.concat([feedBody({ time: 1_800_000_000 }), feed.finish()]);
    expect(openFeed(body).entity(0).alert).toThrow(/fields in its alerts/);
  });
});
