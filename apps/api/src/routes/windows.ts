import { HOUR } from '@linepulse/model';
import { type Runtime, timeZoneOf } from '@linepulse/pipeline';
import {
  DIMENSIONS,
  latestWindowStart,
  listPendingWindows,
  type WindowRow,
  windowRows,
} from '@linepulse/statistics/windows';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, instant, text } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { TIME_RANGE, timeRangeOf } from '../http/time-range.ts';
import { type Names, namesOf } from '../live/names.ts';
import { spansOf, step } from '../windows/spans.ts';

const seconds = z.number();

export const windowSchema = z
  .object({
    start: instant,
    dimension: z.enum(DIMENSIONS),
    id: z.string(),
    name: text,
    count: z.number().describe('Samples, not trips.'),
    mean: seconds,
    p50: seconds,
    p90: seconds,
    min: seconds,
    max: seconds,
    partial: z.boolean().describe('Whether it draws on a window that is still open.'),
  })
  .meta({ id: 'Window' });

async function latestStart({ broker, db }: Runtime, network: string): Promise<number | null> {
  const pending = (await listPendingWindows(broker, network)).at(-1)?.start;
  const starts = [pending, await latestWindowStart(db, network)].flatMap((start) => start ?? []);
  return starts.length > 0 ? Math.max(...starts) : null;
}

async function* named(batches: AsyncIterable<WindowRow[]>, names: Names, networkName: string | null) {
  const nameOf = ({ dimension, id }: WindowRow) => {
    if (dimension === 'network') return networkName;
    return (dimension === 'line' ? names.line(id) : names.stop(id))?.name ?? null;
  };
  for await (const rows of batches) yield rows.map((row) => ({ ...row, name: nameOf(row) }));
}

export function addWindowRoutes(api: Api): void {
  const { runtime } = api;
  const { windowSeconds } = runtime.config.pipeline;
  listRoute(api, 'windows', {
    operationId: 'listWindows',
    summary: 'Delay statistics, in seconds',
    description: 'The range is widened to whole steps. By default it is the latest hour that has data.',
    query: { dimension: z.enum(DIMENSIONS).optional(), id: id.optional(), ...TIME_RANGE, step: step.optional() },
    row: windowSchema,
    keyOf: (row) => [Date.parse(row.start) / 1000, DIMENSIONS.indexOf(row.dimension), row.id],
    async rows({ network, query, after, signal }) {
      const zone = await timeZoneOf(runtime, network.id);
      const asked = timeRangeOf(query, zone, runtime.clock());
      const spans = spansOf(typeof query.step === 'number' ? query.step : windowSeconds, windowSeconds, zone);
      const latest = await latestStart(runtime, network.id);
      if (latest === null) return [];

      const endOfData = latest + windowSeconds;
      // A later page starts at its cursor, even though the latest hour has moved on.
      const resumed = z.number().min(0).max(endOfData).safeParse(after?.[0]).data;
      const from = spans.startOf(resumed ?? asked.from ?? (asked.to ?? endOfData) - HOUR);
      const to = spans.endOf(Math.ceil(asked.to ?? endOfData) - 1);
      const filter = { network: network.id, dimension: query.dimension, id: query.id, from, to };
      const rows = windowRows(runtime, filter, (time) => {
        // One row can take many windows to merge.
        signal.throwIfAborted();
        return query.step === 'all' ? from : spans.startOf(time);
      });
      return named(rows, await namesOf(runtime, network.id), network.name);
    },
  });
}
