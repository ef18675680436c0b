import { dataDirBytes } from '@linepulse/archiver';
import type { Runtime } from '@linepulse/pipeline';
import type { Verdict } from '../verdict.ts';
import { redisBytes } from './redis-time.ts';

/** How far the last hours may lie above the middle ones. Steady growth from nothing would come to 75 %. */
const MAX_GROWTH = 0.1;
/** Area speeds, the longest-lived data in Redis, are kept for a little over six hours. */
const MIDDLE_HOURS = [8, 16] as const;

const LEVELS = ['Redis memory (kB)', 'Redis keys', 'heap and buffers (kB)'] as const;
export const COLUMNS = [...LEVELS, 'data directory (kB)'] as const;
export type Measure = Record<(typeof COLUMNS)[number], number>;

export const kilobytes = (bytes: number): number => Math.round(bytes / 1000);

export async function measure({ broker: { redis }, dataDir }: Runtime): Promise<Measure> {
  if (!globalThis.gc) throw new Error('Node must be run with --expose-gc');
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return {
    'Redis memory (kB)': kilobytes(await redisBytes(redis)),
    'Redis keys': await redis.dbsize(),
    'heap and buffers (kB)': kilobytes(heapUsed + arrayBuffers),
    'data directory (kB)': kilobytes(await dataDirBytes(dataDir)),
  };
}

/** @param hours a measure for each hour of a day */
export function levelledOff(hours: Measure[]): Verdict[] {
  const [from, to] = MIDDLE_HOURS;
  return LEVELS.map((check) => {
    const values = hours.map((hour) => hour[check]);
    const [middle, last] = [mean(values.slice(from, to)), mean(values.slice(to))];
    const detail = `${middle} in hours ${from + 1}-${to}, ${last} in hours ${to + 1}-${hours.length}`;
    return { check, holds: last <= middle * (1 + MAX_GROWTH), detail };
  });
}

const mean = (values: number[]) => Math.round(values.reduce((sum, value) => sum + value, 0) / values.length);
