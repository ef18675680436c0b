import { readdirSync, readFileSync } from 'node:fs';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readHfpLines } from './lines.ts';
import { readMessage } from './message.ts';
import { usualPosition } from './usual-position.ts';

const TOPIC = '/hfp/v2/journey/ongoing/vp/bus/0018/00423/1057/1/Munkkiniemi/07:32/1471139/3/60;25/20/38/71';
const BODY =
  '{"VP":{"desi":"57","dir":"1","oper":18,"veh":423,"tst":"2026-03-10T05:40:01.250Z","tsi":1773121201,"spd":8.50,' +
  '"hdg":314,"lat":60.2,"long":25.08,"acc":-0.7,"dl":-48,"odo":136,"drst":0,"oday":"2026-03-10","jrn":71,"line":74,' +
  '"start":"07:32","loc":"GPS","stop":null,"route":"1057","occu":0}}';

/** A space after the body leaves it to `JSON.parse`. */
function expectAsWithJson(topic: string, body: string): void {
  expect(readMessage({ receivedAtMs: 0, topic, body })).toEqual(
    readMessage({ receivedAtMs: 0, topic, body: `${body} ` }),
  );
}

it('reads a position as JSON.parse does, whatever is done to it', () => {
  const values = ['null', '0', '-0', '01', '1.', '.5', '1e3', '-7.25', '9'.repeat(400), 'true', '[]', '""', '"null"'];
  const texts = ['"2"', '"ä😀"', '"\\u0031"', '"a\\"b"', '"a\tb"', '"\\ud800"', '"x","dl":5', '"2026-03-10T07:40+02"'];
  const pieces = BODY.split(/(?<=[a-z]":)("[^"]*"|[^,}{]+)/);
  const edit = fc.tuple(fc.nat(pieces.length - 1), fc.oneof(fc.constantFrom(...values, ...texts), fc.string()));
  let usualCount = 0;
  const property = fc.property(fc.array(edit, { maxLength: 2 }), (edits) => {
    const body = edits.reduce((edited, [place, text]) => edited.with(place, text), pieces).join('');
    if (usualPosition(body)) usualCount++;
    expectAsWithJson(TOPIC, body);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 5_000 });
  expect(usualCount).toBeGreaterThan(1_000);
});

it.skipIf(corpusIsAbsent)('reads the real messages as JSON.parse does', async () => {
  let usualCount = 0;
  for (const name of readdirSync(corpusPath('hfp'))) {
    for await (const messages of readHfpLines([readFileSync(corpusPath(`hfp/${name}`), 'utf8')])) {
      for (const { topic, body } of messages) expectAsWithJson(topic, body);
      usualCount += messages.filter(({ body }) => usualPosition(body)).length;
    }
  }
  expect(usualCount).toBeGreaterThan(500);
});
