import { toUSVString } from 'node:util';
import { InputError } from '@linepulse/base';
import { FEED_LIMITS } from '../limits.ts';

const MILLISECONDS_ABOVE = 1e11;
/** The end of the year 9999, past which an instant has no ISO 8601 form. */
const LATEST_INSTANT = 253_402_300_799;

/** A 64-bit field as the bindings give it. */
type Int64 = number | { toNumber(): number };

/** A feed's timestamp in seconds. Zero means none, and some feeds send milliseconds in some fields. */
export function instant(sent: Int64 | null): number | null {
  const value = typeof sent === 'number' ? sent : (sent?.toNumber() ?? 0);
  if (value <= 0) return null;
  return value > MILLISECONDS_ABOVE ? Math.min(Math.floor(value / 1000), LATEST_INSTANT) : value;
}

/** An empty id is no id. One that could not be stored makes its entity an error. */
export function checkedId(id: string | null): string | null {
  if (!id) return null;
  if (id.length > FEED_LIMITS.idLength) {
    throw new InputError('id-too-long', `An id has ${id.length} characters; the limit is ${FEED_LIMITS.idLength}.`);
  }
  if (id.includes('\0')) throw new InputError('invalid-id', 'An id contains a NUL character.');
  // JSON can spell half a character, which would not come back from Redis as it went in.
  return toUSVString(id);
}

/** The bindings answer 0 or "" for a field that was not sent, through the prototype. */
export function sent<Message extends object, Field extends keyof Message>(
  message: Message | null | undefined,
  field: Field,
): NonNullable<Message[Field]> | null {
  return message && Object.hasOwn(message, field) ? (message[field] ?? null) : null;
}

export const missingField = (name: string): InputError =>
  new InputError('missing-field', `The required field ${name} is missing.`);
