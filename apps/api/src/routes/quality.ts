import { groupBy } from '@linepulse/base';
import { DAY, HOUR, isoTime } from '@linepulse/model';
import { type Runtime, timeZoneOf } from '@linepulse/pipeline';
import {
  type FeedQualityHour,
  latestQualityStart,
  loadQuality,
  meanOf,
  mergeQuality,
  type QualityHour,
  readOpenQuality,
} from '@linepulse/statistics/quality';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, instant, number } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { feedsAsked } from '../http/route.ts';
import { TIME_RANGE, timeRangeOf } from '../http/time-range.ts';
import { findingSchema, presentFindings } from '../status/findings.ts';
import { spansOf, step } from '../windows/spans.ts';

export const qualitySchema = z
  .object({
    feed: z.string(),
    start: instant,
    snapshots: z.number(),
    meanAgeSeconds: number.describe('Freshness: how old a snapshot was when it was received.'),
    maxAgeSeconds: number,
    meanIntervalSeconds: number.describe('The real cadence: from one new snapshot to the next.'),
    maxIntervalSeconds: number,
    meanPositionAgeSeconds: number,
    meanPositionIntervalSeconds: number.describe('From one report of a vehicle to its next.'),
    matchedShare: number.describe("Of the feed's scheduled trips, those that are in the timetable."),
    plannedShare: number.describe("Of the timetable's trips under way, those that the feed names."),
    implausibleTripShare: number,
    stalePositionShare: number,
    impossiblePositionShare: number,
    findings: z.array(findingSchema),
  })
  .meta({ id: 'FeedQuality' });

const present = (runtime: Runtime, feed: string, span: QualityHour): z.output<typeof qualitySchema> => ({
  feed,
  start: isoTime(span.start),
  snapshots: span.snapshots,
  meanAgeSeconds: meanOf(span, 'age'),
  maxAgeSeconds: span.tallies.age?.[2] ?? null,
  meanIntervalSeconds: meanOf(span, 'interval'),
  maxIntervalSeconds: span.tallies.interval?.[2] ?? null,
  meanPositionAgeSeconds: meanOf(span, 'positionAge'),
  meanPositionIntervalSeconds: meanOf(span, 'positionInterval'),
  matchedShare: meanOf(span, 'matchedShare'),
  plannedShare: meanOf(span, 'plannedShare'),
  implausibleTripShare: meanOf(span, 'implausibleTrip'),
  stalePositionShare: meanOf(span, 'stalePosition'),
  impossiblePositionShare: meanOf(span, 'impossiblePosition'),
  findings: presentFindings(runtime, span.findings),
});

/** An hour may be both open and stored, after Redis was emptied or a replay was written. The fuller copy counts. */
function bySpan(hours: FeedQualityHour[], startOf: (time: number) => number): QualityHour[] {
  const fullest = new Map(hours.toSorted((a, b) => a.messages - b.messages).map((hour) => [hour.start, hour]));
  const inOrder = [...fullest.values()].sort((a, b) => a.start - b.start);
  const spans = groupBy(inOrder, ({ start }) => startOf(start));
  return [...spans].map(([start, parts]) => mergeQuality(start, parts));
}

export function addQualityRoutes(api: Api): void {
  const { runtime } = api;
  const { broker, db } = runtime;
  listRoute(api, 'quality', {
    operationId: 'listFeedQuality',
    summary: 'How far each feed can be trusted, over time',
    description: 'A row for each feed and hour, or longer step. By default, the latest day that has data.',
    query: { feed: id.optional(), ...TIME_RANGE, step: step.optional() },
    row: qualitySchema,
    keyOf: (row) => [row.feed, row.start],
    async rows({ network: config, query, after }) {
      const network = config.id;
      const feeds = feedsAsked(config, query.feed);
      const zone = await timeZoneOf(runtime, network);
      const asked = timeRangeOf(query, zone, runtime.clock());
      const spans = spansOf(typeof query.step === 'number' ? query.step : HOUR, HOUR, zone);
      const open = (await Promise.all(feeds.map((feed) => readOpenQuality(broker, { network, feed })))).flat();
      const latest = Math.max((await latestQualityStart(db, network)) ?? 0, ...open.map(({ start }) => start));
      const to = spans.endOf(Math.ceil(asked.to ?? latest + HOUR) - 1);
      const from = spans.startOf(asked.from ?? to - DAY);

      return (async function* () {
        for (const feed of feeds.sort().filter((each) => each >= String(after?.[0] ?? ''))) {
          const isWanted = (hour: FeedQualityHour) => hour.feed === feed && hour.start >= from && hour.start < to;
          const hours = [...(await loadQuality(db, { network, feed, from, to })), ...open.filter(isWanted)];
          yield bySpan(hours, query.step === 'all' ? () => from : spans.startOf).map((span) =>
            present(runtime, feed, span),
          );
        }
      })();
    },
  });
}
