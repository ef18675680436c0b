import { InputError } from '@linepulse/base';
import { FEED_LIMITS, megabytes } from '../limits.ts';

const QUOTE_LENGTH = 160;
const SAMPLE_BYTES = 4096;
const CHECK_THE_SOURCE = 'Check that the address is that of the feed itself, and that any key is valid.';
const SPLIT_THE_FEED = 'Ask the publisher for the feed in parts, such as one for each region.';

export const cutShort = (): InputError =>
  new InputError(
    'truncated-body',
    'The body is cut short.',
    'If this goes on, the publisher may be serving the file while still writing it.',
  );

export const tooLarge = (what: string, limitBytes: number): InputError =>
  new InputError('body-too-large', `${what} is larger than the limit of ${megabytes(limitBytes)}.`, SPLIT_THE_FEED);

export const tooManyEntities = (): InputError =>
  new InputError(
    'too-many-entities',
    `The feed has more than the limit of ${FEED_LIMITS.entities.toLocaleString('en')} entities.`,
    SPLIT_THE_FEED,
  );

export const tooManyParts = (limit: number, parts: string): InputError =>
  new InputError(
    'body-too-large',
    `The feed has more than the limit of ${limit.toLocaleString('en')} ${parts}.`,
    SPLIT_THE_FEED,
  );

/** Ends between words, as half of an echoed key would slip past whoever hides keys in messages. */
function quote(text: string): string {
  const line = text
    .slice(0, SAMPLE_BYTES)
    .replace(/[\s\p{C}]+/gu, ' ')
    .trim();
  return line.length <= QUOTE_LENGTH ? line : `${line.slice(0, QUOTE_LENGTH).replace(/[^ ",]*$/, '')}…`;
}

export const otherJson = (text: string): InputError =>
  new InputError('json-not-a-feed', `JSON came, but not GTFS-Realtime: ${quote(text)}`, CHECK_THE_SOURCE);

function markup(text: string): InputError {
  if (/<(\w+:)?Siri\b/.test(text)) {
    return new InputError('xml-body', 'SIRI came instead of GTFS-Realtime.', 'Ask for the GTFS-Realtime feed.');
  }
  const words = quote(/<title>([^<]*)/i.exec(text)?.[1] ?? text.replace(/<[^<>]*>?/g, ' '));
  const [code, kind] = /<(!doctype html|html|head|body|h1|p)\b/i.test(text)
    ? ['html-body', 'An HTML page']
    : ['xml-body', 'XML'];
  return new InputError(code, `${kind} came instead of GTFS-Realtime${words ? `: "${words}"` : '.'}`, CHECK_THE_SOURCE);
}

/** Says what came, for a body that is neither protobuf nor JSON. */
export function notAFeed(body: Buffer): InputError {
  const text = body.toString('utf8', 0, SAMPLE_BYTES).trim();
  if (text === '') {
    return new InputError('empty-body', 'The body is empty.', 'Even a feed with nothing to report has a header.');
  }
  if (text.startsWith('PK\x03\x04')) {
    return new InputError(
      'zip-body',
      'A zip file came instead of GTFS-Realtime.',
      'If it is the timetable, give it as --gtfs, or as gtfs in the config.',
    );
  }
  if (/[^\P{Cc}\s]/u.test(text)) {
    return new InputError('not-a-feed', 'The body is binary, but has no GTFS-Realtime header.', CHECK_THE_SOURCE);
  }
  if (text.startsWith('<')) return markup(text);
  if (/^header\s*\{/.test(text)) {
    return new InputError(
      'text-format',
      'The text form of protobuf came, which is meant for debugging.',
      'Use the binary form; the address may have a debug parameter to remove.',
    );
  }
  return new InputError('text-body', `Text came instead of GTFS-Realtime: "${quote(text)}"`, CHECK_THE_SOURCE);
}
