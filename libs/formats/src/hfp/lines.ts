import { HFP_LIMITS } from './limits.ts';

/** A message as it came. */
export interface RawMessage {
  receivedAtMs: number;
  topic: string;
  body: string;
}

const TIME_OF_RECEIPT = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:?\d\d)\s+/i;
// A topic can hold spaces, and its headsign a brace.
const START_OF_BODY = /\s\{\s*"/;
const MAX_LINE_LENGTH = 2 * (HFP_LIMITS.topicLength + HFP_LIMITS.bodyLength);

function parseLine(line: string): RawMessage | null {
  const [prefix, date, time, fraction = '0', zone] = TIME_OF_RECEIPT.exec(line) ?? [];
  const receivedAtMs = Date.parse(`${date}T${time}.${fraction}${zone}`);
  if (prefix === undefined || Number.isNaN(receivedAtMs)) return null;
  const rest = line.slice(prefix.length);
  const split = rest.search(START_OF_BODY);
  if (split < 0) return { receivedAtMs, topic: rest, body: '' };
  return { receivedAtMs, topic: rest.slice(0, split).trimEnd(), body: rest.slice(split + 1) };
}

async function* linesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncIterable<string[]> {
  let unfinished = '';
  for await (const chunk of chunks) {
    const lines = (unfinished + chunk).split(/[\r\n]/);
    // What is kept of an endless line is still too long to pass for a message.
    unfinished = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
    yield lines;
  }
  yield [unfinished];
}

/**
 * The messages of an `.hfp` file, a few at a time. Whatever stands above the first message is a title. A later line
 * with no time of receipt takes that of the line before, and becomes a message that cannot be read.
 */
export async function* readHfpLines(chunks: AsyncIterable<string> | Iterable<string>): AsyncIterable<RawMessage[]> {
  let receivedAtMs: number | undefined;
  for await (const lines of linesOf(chunks)) {
    const messages: RawMessage[] = [];
    for (const line of lines.map((each) => each.trim()).filter(Boolean)) {
      const message = parseLine(line);
      receivedAtMs = message?.receivedAtMs ?? receivedAtMs;
      if (receivedAtMs !== undefined) messages.push(message ?? { receivedAtMs, topic: line, body: '' });
    }
    yield messages;
  }
}
