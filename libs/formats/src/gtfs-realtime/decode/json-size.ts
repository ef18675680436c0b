import { FEED_LIMITS } from '../limits.ts';
import { tooManyEntities, tooManyParts } from './bad-bodies.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
/** Inside the feed, and inside its list. */
const ENTITY_DEPTH = 2;

/** Counts before anything is parsed: `JSON.parse` cannot be stopped, and makes 60 bytes of every `{}`. */
export function refuseOversizedJson(body: Buffer): void {
  const { entities, jsonObjects, jsonValues } = FEED_LIMITS;
  let [depth, objects, values, items] = [0, 0, 0, 0];
  for (let place = 0; place < body.length; place++) {
    const byte = body[place];
    if (byte === QUOTE) {
      while (++place < body.length && body[place] !== QUOTE) if (body[place] === BACKSLASH) place++;
    } else if (byte === COMMA) {
      if (depth === ENTITY_DEPTH && ++items > entities) throw tooManyEntities();
      if (++values > jsonValues) throw tooManyParts(jsonValues, 'JSON values');
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (++depth === ENTITY_DEPTH) items = 1;
      if (++objects > jsonObjects) throw tooManyParts(jsonObjects, 'JSON objects and lists');
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--;
  }
}
