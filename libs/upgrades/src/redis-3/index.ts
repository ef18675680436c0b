import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { Commit, every, Leases, readStream } from '@linepulse/engine';
import { DAY } from '@linepulse/model';
import { type Broker, OFFSET, Offsets, outboxOf, outputsOf, REDIS_FORMAT_VERSION } from '@linepulse/pipeline';
import { positionWriter } from '@linepulse/statistics/positions';
import { visitWriter } from '@linepulse/statistics/visits';
import { readPositionsLoad, readVisitsLoad } from './loads.ts';
import { upgradeRecords } from './records.ts';

const LEASE_MS = 10_000;

/** Upgrades the state of release 0.1.0. One process does it while the others wait, and it may be killed at any point. */
export async function upgradeRedis3(broker: Broker): Promise<void> {
  const { redis, prefix, log } = broker;
  const leases = new Leases(redis, `${prefix}:upgrade`, LEASE_MS);
  while ((await redis.get(broker.formatKey)) === '3') {
    if ((await leases.take('upgrade')).get('upgrade') !== leases.holder) {
      await sleep(200);
      continue;
    }
    const renewing = every(LEASE_MS / 4, 'Renewing the lease on the upgrade', log, () => leases.take('upgrade'));
    try {
      for (const network of await redis.smembers(`${prefix}:networks`)) await upgradeNetwork(broker, network);
      await redis.set(broker.formatKey, REDIS_FORMAT_VERSION);
      log.info('The state in Redis has been upgraded');
    } finally {
      await renewing.stop();
    }
  }
}

async function upgradeNetwork(broker: Broker, network: string): Promise<void> {
  const { redis } = broker;
  const keys = broker.keys(network);
  const ledger = keys.named('ledger');
  if ((await redis.type(ledger)) === 'hash') {
    // Every step of an old process reads that hash. Finding a string there, one that is still running fails harmlessly.
    await new Commit().rename(ledger, keys.offsets).add('SET', ledger, 'upgraded', 'EX', DAY).run(redis);
  }
  await upgradeRecords(redis, `${broker.prefix}:{${network}}`, await Offsets.read(broker, network));
  await moveRows(broker, network);
  await moveSamples(broker, network);
}

/** The outbox was one stream, for all statistics but windows. */
async function moveRows(broker: Broker, network: string): Promise<void> {
  const keys = broker.keys(network);
  const stream = keys.named('outbox');
  for (;;) {
    const entries = await readStream(broker.redis, stream, null);
    if (entries.length === 0) break;
    const commit = new Commit().takeEntries(stream, entries);
    const output = outputsOf({ broker, clock: () => 0 }, network)(commit);
    for (const { values } of entries) {
      const [kind, rows, bytes] = [String(values[0]), Number(String(values[1])), at(values, 2)];
      if (kind === 'visits') visitWriter.send(output, 0, readVisitsLoad(bytes));
      else if (kind === 'positions') positionWriter.send(output, 0, readPositionsLoad(bytes));
      else output.send({ kind, name: '0' }, { rows, bytes });
      commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('rows'), -bytes.length);
    }
    await commit.run(broker.redis);
  }
  await new Commit().add('DEL', stream).add('HDEL', keys.offsets, 'outbox-rows').run(broker.redis);
}

/** Each window had a list of samples, and its marks in one hash as `<mark> <start> <feed>`. */
async function moveSamples(broker: Broker, network: string): Promise<void> {
  const [keys, outbox] = [broker.keys(network), outboxOf(broker, network)];
  const marksKey = keys.named('windows');
  const marks = await broker.redis.hgetall(marksKey);
  for (const [field, touched] of Object.entries(marks)) {
    const [mark, start, feed] = field.split(' ');
    if (mark !== 'touched') continue;
    const [batch, list] = [{ kind: 'windows', name: `${start} ${feed}` }, keys.named(`samples:${feed}:${start}`)];
    const commit = new Commit().expect(marksKey, field, touched).add('HDEL', marksKey, field).add('DEL', list);
    for (const bytes of [...(await broker.redis.lrangeBuffer(list, 0, -1)), null]) {
      outbox.append(commit, batch, bytes && { rows: 0, bytes }, Number.parseInt(touched, 10));
      if (bytes) commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('rows'), -bytes.length);
    }
    for (const kept of ['closed', 'stored']) {
      const value = marks[`${kept} ${batch.name}`];
      if (value) outbox.mark(commit, batch, kept, value);
    }
    await commit.run(broker.redis);
  }
  await broker.redis.del(marksKey);
}
