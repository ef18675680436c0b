import { at } from '@linepulse/base';
import type { Runtime } from './runtime.ts';

type Services = Pick<Runtime, 'broker' | 'db'>;

const keyOf = ({ broker }: Services) => `${broker.prefix}:database`;

async function databaseId({ db }: Services): Promise<string> {
  await db.query('INSERT INTO database_identity DEFAULT VALUES ON CONFLICT DO NOTHING');
  return at(await db.query<{ id: string }>('SELECT id FROM database_identity'), 0).id;
}

/** Makes the function with which a writer notes in Redis, again and again, which database its rows go to. */
export function databaseNoter(services: Services): () => Promise<void> {
  let id: string | undefined;
  return async () => {
    id ??= await databaseId(services);
    await services.broker.redis.set(keyOf(services), id);
  };
}

/** Whether the rows that wait in this Redis belong in this database, as its last writer noted. */
export const isOwnDatabase = async (services: Services): Promise<boolean> =>
  (await services.broker.redis.get(keyOf(services))) === (await databaseId(services));
