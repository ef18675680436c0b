import { crc32, gunzipSync } from 'node:zlib';
import { InputError } from '@linepulse/base';
import { cutShort, notAFeed, tooLarge } from './decode/bad-bodies.ts';
import { openJson } from './decode/json.ts';
import type { Envelope } from './decode/messages.ts';
import { openProtobuf } from './decode/protobuf.ts';
import { FEED_LIMITS } from './limits.ts';

/** One poll of a GTFS-Realtime feed, with its entities not yet decoded. */
export interface Feed extends Omit<Envelope, 'isDifferential'> {
  /** Equal for equal bodies, packed or not. */
  digest: string;
}

/** Judges the body by its bytes, as content types are often wrong. A bad poll throws `InputError`. */
export function openFeed(received: Uint8Array): Feed {
  if (received.length > FEED_LIMITS.bodyBytes) throw tooLarge('The body', FEED_LIMITS.bodyBytes);
  const body = unpacked(Buffer.from(received.buffer, received.byteOffset, received.length));
  // Protobuf comes first because its opening bytes can spell a line break and a brace.
  const envelope = openProtobuf(body) ?? openJson(body);
  if (!envelope) throw notAFeed(body);
  const { isDifferential, ...feed } = envelope;
  if (isDifferential) {
    throw new InputError(
      'differential-feed',
      'The feed is in DIFFERENTIAL mode, whose meaning GTFS-Realtime leaves undefined.',
      'Ask the publisher for a FULL_DATASET feed.',
    );
  }
  return { ...feed, digest: `${body.length.toString(36)}-${crc32(body).toString(36)}` };
}

const isGzip = (body: Buffer): boolean => body[0] === 0x1f && body[1] === 0x8b;

/** Twice at most: a server may compress a file that is already a `.gz`. */
function unpacked(body: Buffer): Buffer {
  const once = isGzip(body) ? gunzip(body) : body;
  return isGzip(once) ? gunzip(once) : once;
}

function gunzip(body: Buffer): Buffer {
  try {
    return gunzipSync(body, { maxOutputLength: FEED_LIMITS.bodyBytes, chunkSize: 256 * 1024 });
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? error.code : null;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge('Unpacked, the body', FEED_LIMITS.bodyBytes);
    if (code === 'Z_BUF_ERROR') throw cutShort();
    throw new InputError('malformed-gzip', 'The body is gzip, but damaged.', 'If this goes on, tell the publisher.');
  }
}
