import { hfpText } from '@linepulse/tools/testing/hfp';
import { describe, expect, it } from 'vitest';
import { LineLog } from './line-log.ts';
import { type RawMessage, readHfpLines } from './lines.ts';

const TOPIC = '/hfp/v2/journey/ongoing/vp/bus/0018/00423/1816 3/1/Tikkurila as. {x}/08:00/B/4/60;24/19/74/00';
const BODY = '{"VP":{"desi":"1 {"}}';
const MESSAGE = { receivedAtMs: Date.UTC(2026, 2, 10, 6, 0, 1, 250), topic: TOPIC, body: BODY };
const LINE = `2026-03-10T06:00:01.250306Z ${TOPIC} ${BODY}`;

async function read(...chunks: string[]): Promise<RawMessage[]> {
  const messages: RawMessage[] = [];
  for await (const some of readHfpLines(chunks)) messages.push(...some);
  return messages;
}

describe('.hfp lines', () => {
  it.each([
    ['spaces and braces in the topic', `${LINE}\n`],
    ['a time that ends in +0000', LINE.replace('Z', '+0000')],
    ['a local time', LINE.replace('T06', ' 08').replace('Z', '+02:00')],
    ['CRLF and blank lines', `\r\n${LINE}\r\n \r\n`],
    ['a byte order mark', `\ufeff${LINE}`],
    ['tabs between the parts', LINE.replace('Z ', 'Z\t').replace(' {"VP', '\t{"VP')],
    ['a title', `Recorded on Tuesday\n${LINE}`],
    ['our own spelling', hfpText([MESSAGE])],
  ])('reads %s', async (_case, text) => {
    expect(await read(text)).toEqual([MESSAGE]);
  });

  it('reads the same wherever the chunks end', async () => {
    expect(await read(...`${LINE}\r\n${LINE}`)).toEqual([MESSAGE, MESSAGE]);
  });

  it('keeps a damaged line as a message, so that it is counted', async () => {
    expect(await read(`${LINE}\noops\n`)).toEqual([MESSAGE, { ...MESSAGE, topic: 'oops', body: '' }]);
  });

  it('holds little of an endless line', async () => {
    const [, endless, after] = await read(`${LINE}\n`, ...Array(100).fill('x'.repeat(60_000)), `\n${LINE}`);
    expect(endless?.topic.length).toBeLessThan(20_000);
    expect(after).toEqual(MESSAGE);
  });

  it('writes a body with line breaks on one line', async () => {
    const [message] = await read(hfpText([{ ...MESSAGE, body: '{\n  "VP": {}\n}' }]));
    expect(JSON.parse(message?.body ?? '')).toEqual({ VP: {} });
  });

  it('gives back from a log what its file gives, however far it has to grow', async () => {
    const sent = [MESSAGE, { ...MESSAGE, topic: `${TOPIC}\r\nä€😀`, body: `{"VP":"${'ő\n'.repeat(4_000)}"}` }, MESSAGE];
    const lines = new LineLog();
    for (const { receivedAtMs, topic, body } of sent) lines.add(receivedAtMs, topic, Buffer.from(body));
    const filed = await read(lines.toBytes().toString());
    expect(filed.map(({ topic }) => topic)).toEqual([TOPIC, `${TOPIC}  ä€😀`, TOPIC]);
    expect([...lines]).toEqual(filed);
  });
});
