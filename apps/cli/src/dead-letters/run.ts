import { InputError } from '@linepulse/base';
import { isoTime } from '@linepulse/model';
import { Broker, type FeedRef, knownNetworks, Offsets, readDeadLetters } from '@linepulse/pipeline';
import { findRunningServices } from '@linepulse/services';
import { createLogger } from '@linepulse/telemetry';
import { latestDataDir, notedRedisPrefix } from '../data-dirs.ts';
import { print, printable, printJsonLines } from '../output.ts';
import { redisPrefixOfEnv } from '../start.ts';

interface DeadLetterOptions {
  dataDir: string;
  network?: string;
  feed?: string;
  json?: boolean;
}

/** That of the `up` that holds the data directory, unless REDIS_URL names another. */
async function findRedis(dataDir: string): Promise<{ url: string; prefix: string }> {
  const { REDIS_URL } = process.env;
  const folder = latestDataDir(dataDir);
  const running = await findRunningServices(folder);
  if (running && (REDIS_URL || running.redisUrl) === running.redisUrl) {
    return { url: running.redisUrl, prefix: notedRedisPrefix(folder) ?? redisPrefixOfEnv() };
  }
  if (REDIS_URL) return { url: REDIS_URL, prefix: redisPrefixOfEnv() };
  const advice = 'Start `linepulse up`, give its --data-dir, or set REDIS_URL.';
  throw new InputError('not-running', `No Linepulse is running on ${dataDir}.`, advice);
}

async function feedsWanted(broker: Broker, wanted: DeadLetterOptions): Promise<FeedRef[]> {
  const known: FeedRef[] = [];
  for (const network of (await knownNetworks(broker, [])).sort()) {
    for (const feed of (await Offsets.read(broker, network)).feeds) known.push({ network, feed });
  }
  const found = known.filter(
    ({ network, feed }) => (wanted.network ?? network) === network && (wanted.feed ?? feed) === feed,
  );
  if (found.length > 0 || known.length === 0) return found;
  const names = known.map(({ network, feed }) => `${network}/${feed}`).join(', ');
  throw new InputError('unknown-feed', 'No such feed has sent any data.', `These have: ${names}.`);
}

export async function runDeadLetters(options: DeadLetterOptions): Promise<void> {
  const broker = await Broker.open({ ...(await findRedis(options.dataDir)), log: createLogger() });
  try {
    const lettersOf = async (ref: FeedRef) =>
      (await readDeadLetters(broker, ref)).map((letter) => ({ ...ref, ...letter }));
    const letters = (await Promise.all((await feedsWanted(broker, options)).map(lettersOf)))
      .flat()
      .sort((a, b) => b.time - a.time)
      .map((letter) => ({ ...letter, time: isoTime(letter.time) }));
    if (letters.length === 0) process.stderr.write('There are no dead letters.\n');
    if (options.json) return await printJsonLines(letters);
    for (const { time, network, feed, entity, id, reason, detail } of letters) {
      const line = `${time}  ${network}/${feed}  ${entity} ${id}  ${reason}: ${detail}`;
      await print(`${printable(line).replaceAll('\n', ' ')}\n`);
    }
  } finally {
    await broker.close();
  }
}
