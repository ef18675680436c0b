/** `npm run soak`: a simulated day through the real roles, in one process. See docs/contributing/testing.md. */
import { startAggregator } from '@linepulse/aggregator';
import { startApi } from '@linepulse/api';
import { archiveWaiting, createUpkeep, dataDirBytes } from '@linepulse/archiver';
import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { startFetcher } from '@linepulse/fetcher';
import { HOUR, MINUTE } from '@linepulse/model';
import { WebSocket } from 'ws';
import { untilPlayed } from '../playing.ts';
import { Scope } from '../scope.ts';
import { conclude, type Verdict } from '../verdict.ts';
import { COLUMNS, kilobytes, levelledOff, type Measure, measure } from './measures.ts';
import { ageKeys } from './redis-time.ts';
import { NETWORK, openTown, POLL_SECONDS } from './town.ts';

const HOURS = 24;
const ROUND_SECONDS = 15 * MINUTE;
const CAP_BYTES = 64_000_000;

async function soak(scope: Scope): Promise<Verdict[]> {
  const town = await openTown(scope);
  const { runtime, tapes } = town;
  runtime.config.retention.diskBytes = CAP_BYTES;
  const api = scope.keep(await startApi(runtime));
  const consumer = new WebSocket(`${api.url}/api/v1/networks/${NETWORK}/changes`);
  scope.onEnd(() => consumer.terminate());
  for (const role of [startAggregator, startDiffer, startFetcher]) scope.keep(await role(runtime));
  let drops = 0;
  const log = Object.assign(runtime.log.child({}), { warn: () => drops++ });
  const keepUp = createUpkeep({ ...runtime, log });

  const hours: Measure[] = [];
  let peakBytes = 0;
  console.error(['hour', ...COLUMNS].join('\t'));
  for (const hour of range(HOURS)) {
    // The archiver's rounds and the database's checkpoints go by the system clock, so they are called here.
    for (const _round of range(HOUR / ROUND_SECONDS)) {
      for (const tape of tapes) tape.last += ROUND_SECONDS / POLL_SECONDS;
      await untilPlayed(town);
      await ageKeys(runtime.broker.redis, ROUND_SECONDS * 1000);
      await archiveWaiting(runtime, NETWORK);
      await runtime.db.query('CHECKPOINT');
      peakBytes = Math.max(peakBytes, await dataDirBytes(runtime.dataDir));
      await keepUp();
    }
    hours.push(await measure(runtime));
    console.error([hour + 1, ...COLUMNS.map((column) => hours[hour]?.[column])].join('\t'));
  }
  const detail = `at most ${kilobytes(peakBytes)} of ${kilobytes(CAP_BYTES)}, after dropping detail ${drops} times`;
  return [...levelledOff(hours), { check: 'data directory (kB)', holds: peakBytes <= CAP_BYTES && drops > 0, detail }];
}

Scope.endOnInterrupt();
conclude(await Scope.run(soak));
