import type { RedisClient } from './connection.ts';

export type Argument = string | number | Buffer;

let scriptCount = 0;

/** A Lua script that any connection can run. Strings in its reply come as buffers. */
export function script<Reply>(lua: string) {
  const name = `linepulse${++scriptCount}`;
  return (redis: RedisClient, keys: string[], args: Argument[] = []): Promise<Reply> => {
    if (!(name in redis)) redis.defineCommand(name, { lua });
    return Reflect.get(redis, `${name}Buffer`).call(redis, keys.length, keys, args);
  };
}
