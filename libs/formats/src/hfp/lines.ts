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

/**
 * Reads the lines of one file. Whatever stands above the first message is a title. A later line with no time of
 * receipt takes that of the line before, and becomes a message that cannot be read.
 */
export function lineParser(): (lines: string[]) => RawMessage[] {
  let receivedAtMs: number | undefined;
  return (lines) =>
    lines
      .map((line) => line.trim())
      .filter(Boolean)
      .flatMap((line) => {
        const message = parseLine(line);
        receivedAtMs = message?.receivedAtMs ?? receivedAtMs;
        return receivedAtMs === undefined ? [] : (message ?? { receivedAtMs, topic: line, body: '' });
      });
}

/** The messages of an `.hfp` file, a few at a time. */
export async function* readHfpLines(chunks: AsyncIterable<string> | Iterable<string>): AsyncIterable<RawMessage[]> {
  const parse = lineParser();
  let unfinished = '';
  for await (const chunk of chunks) {
    const lines = (unfinished + chunk).split(/[\r\n]/);
    // What is kept of an endless line is still too long to pass for a message.
    unfinished = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
    yield parse(lines);
  }
  yield parse([unfinished]);
}
