import { createHash } from 'node:crypto';
import { messageOf } from '@linepulse/base';
import type { RedisClient } from './connection.ts';

export type Argument = string | number | Buffer;

/** A Lua script, sent by its digest where the server knows it. Strings in its reply come as buffers. */
export function script<Reply>(lua: string) {
  const digest = createHash('sha1').update(lua).digest('hex');
  return async (redis: RedisClient, keys: string[], args: Argument[] = []): Promise<Reply> => {
    const rest = [keys.length as Argument].concat(keys, args);
    try {
      return (await redis.callBuffer('evalsha', [digest as Argument].concat(rest))) as Reply;
    } catch (error) {
      if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
      return (await redis.callBuffer('eval', [lua as Argument].concat(rest))) as Reply;
    }
  };
}
