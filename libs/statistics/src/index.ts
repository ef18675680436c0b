/** The one list of statistics. The differ, the shards, the writer and upkeep all go through it. */

import type { Statistic } from '@linepulse/pipeline';
import { ACCURACY } from '@linepulse/statistics/accuracy';
import { POSITIONS } from '@linepulse/statistics/positions';
import { QUALITY } from '@linepulse/statistics/quality';
import { VISITS } from '@linepulse/statistics/visits';
import { WINDOWS } from '@linepulse/statistics/windows';

export const STATISTICS: Statistic[] = [WINDOWS, VISITS, POSITIONS, QUALITY, ACCURACY];

export const SHARD_STAGES = STATISTICS.flatMap(({ inShard }) => inShard ?? []);
export const DIFFER_STAGES = STATISTICS.flatMap(({ inDiffer }) => inDiffer ?? []);
