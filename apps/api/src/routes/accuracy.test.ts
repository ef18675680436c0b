import { startAggregator } from '@linepulse/aggregator';
import { at, range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { openFeed, packSnapshot } from '@linepulse/formats/gtfs-realtime';
import { keepFilesReady } from '@linepulse/history';
import { DAY, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import { visitsOf } from '@linepulse/observing';
import { createCity } from '@linepulse/simulator';
import { loadTrips } from '@linepulse/statistics/visits';
import { serveApi } from '@linepulse/tools/testing/api';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { naiveAccuracy, samplesIn } from '@linepulse/tools/testing/naive-accuracy';
import { send, untilDrained } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableOfZip } from '@linepulse/tools/testing/timetables';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import type { Accuracy } from '../answers.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);
const city = createCity({ seed, lines: 3, vehicles: 15, mess: { staleUpdates: 0.5 } });
const timetable = await timetableOfZip(city.timetableZip(2026));
type Feed = 'tripUpdates' | 'vehiclePositions';

const timesOf = (minutes: number, pollSeconds: number) =>
  range(Math.floor((minutes * MINUTE) / pollSeconds)).map((poll) => T + 7 + poll * pollSeconds);

async function open(feeds: Feed[], { shards = 2, timetables = [timetable] } = {}) {
  const network = testNetwork({ feeds: feeds.map((id) => ({ kind: 'recording', id })) });
  const runtime = await runtimes.open({ config: testConfig([network], { shards }) });
  for (const one of timetables) await runtime.timetables.adopt('city', one);
  async function poll(times: number[]): Promise<void> {
    for (const [index, time] of times.entries()) {
      for (const feed of feeds) {
        const { snapshot } = packSnapshot(openFeed(city[feed](time)), time, timetables, times[index - 1]);
        await send(runtime, { type: 'snapshot', snapshot }, feed);
      }
    }
    await untilDrained(runtime);
  }
  async function end(): Promise<void> {
    for (const feed of feeds) await send(runtime, { type: 'end', time: 0, retire: false }, feed);
    await untilDrained(runtime);
  }
  const api = await serveApi(runtime);
  return { runtime, poll, end, api, rows: (query = '') => api.list<Accuracy>(`accuracy?${query}`) };
}

async function naiveCount({ db }: TestRuntime, times: number[]) {
  const trips = await loadTrips(db, { network: 'city' }, { limit: 1_000 });
  return naiveAccuracy(samplesIn(times.map((time) => city.tripUpdates(time))), trips.flatMap(visitsOf));
}

function naiveCoverage(times: number[]) {
  const bodies = times.map((time) => city.tripUpdates(time));
  const samples = samplesIn(bodies);
  const updates = bodies.flatMap((body) =>
    bindings.transit_realtime.FeedMessage.decode(body).entity.flatMap((entity) => entity.tripUpdate ?? []),
  );
  const date = localDate(T, timetable.timeZone);
  const calls = [...timetable.lines.keys()]
    .flatMap((line) => timetable.tripsOnDay(line, date))
    .filter(({ frequencies }) => frequencies.length === 0)
    .flatMap(({ id, pattern, arrivals, departures }) =>
      pattern.sequences.map((sequence, call) => {
        return {
          id,
          sequence,
          time: serviceDayStart(date, timetable.timeZone) + at(call ? arrivals : departures, call),
        };
      }),
    )
    .filter(({ time }) => time >= at(times, 0) && time <= at(times, times.length - 1));
  const covered = calls.filter(
    ({ id, sequence, time }) =>
      samples.some(
        (one) => one.tripId === id && one.sequence === sequence && one.hasVehicle && Math.abs(one.time - time) <= 900,
      ) ||
      updates.some(
        ({ trip, stopTimeUpdate }) =>
          trip.tripId === id &&
          (trip.scheduleRelationship === 3 ||
            stopTimeUpdate?.some((stop) => stop.stopSequence === sequence && stop.scheduleRelationship === 1)),
      ),
  );
  return { planned: calls.length, covered: covered.length };
}

describe(`accuracy (SEED=${seed})`, () => {
  it.each([13, 60, 100])('equals a naive count, with its coverage, at a poll every %i s', async (pollSeconds) => {
    const times = timesOf(35, pollSeconds);
    const { runtime, poll, end, rows } = await open(['tripUpdates']);
    await runtime.start(startDiffer, startAggregator);
    await poll(times);
    await end();
    const { buckets, overall } = await naiveCount(runtime, times);
    expect(buckets.every(({ samples, unscored }) => samples > 100 && unscored > 0)).toBe(true);
    expect(buckets.some(({ samples, accurate }) => accurate < samples)).toBe(true);
    expect(await rows()).toMatchObject([...buckets, { ...overall, ...naiveCoverage(times), feed: 'tripUpdates' }]);
  });

  it('equals a naive count without a timetable, and then has no coverage', async () => {
    const times = timesOf(25, 30);
    const { runtime, poll, end, rows } = await open(['tripUpdates'], { timetables: [] });
    await runtime.start(startDiffer, startAggregator);
    await poll(times);
    await end();
    const { buckets, overall } = await naiveCount(runtime, times);
    expect(await rows()).toMatchObject([...buckets, { ...overall, coverage: null }]);
  });

  it('sets two sources side by side, whatever the shards and restarts, and counts nothing twice', async () => {
    const times = timesOf(50, 40);
    const feeds: Feed[] = ['tripUpdates', 'vehiclePositions'];
    const everything = 'by=line,direction,station,hour&limit=50000';
    const calm = await open(feeds, { shards: 1 });
    await calm.runtime.start(startDiffer, startAggregator);
    await calm.poll(times.slice(0, 30));
    await calm.poll(times.slice(30));
    expect((await calm.rows()).at(4)?.samples, 'the trips that are over, while the feeds go on').toBeGreaterThan(0);
    await calm.end();
    const { buckets, overall } = await naiveCount(calm.runtime, times);
    expect(await calm.rows('feed=tripUpdates')).toMatchObject([...buckets, overall]);
    const ours = await calm.rows('source=position');
    expect(ours.at(-1)).toMatchObject({ feed: 'vehiclePositions', bucket: 'overall' });
    expect(ours.at(-1)?.share).toBeGreaterThan(0.7);
    const expected = await calm.rows(everything);

    const rough = await open(feeds, { shards: 3 });
    for (const part of range(4)) {
      const running = await rough.runtime.start(startDiffer, startAggregator);
      await rough.poll(times.slice(19 * part, 19 * (part + 1)));
      if (part === 3) await rough.end();
      await running.stop();
    }
    expect(await rough.rows(everything)).toEqual(expected);

    const before = await calm.rows(`${everything}&feed=tripUpdates`);
    await calm.poll(times);
    await calm.end();
    expect(await calm.rows(`${everything}&feed=tripUpdates`)).toEqual(before);
  });

  it('splits by line, station, hour and day into parts that add up, also as CSV', async () => {
    const { runtime, poll, end, rows, api } = await open(['tripUpdates']);
    await runtime.start(startDiffer, startAggregator);
    await poll(timesOf(20, 60));
    await end();
    const overall = async (query: string) => (await rows(query)).filter(({ bucket }) => bucket === 'overall');
    const sumsOf = (parts: Accuracy[]) =>
      (['samples', 'unscored', 'covered', 'planned'] as const).map((name) =>
        parts.reduce((sum, row) => sum + row[name], 0),
      );
    const whole = sumsOf(await overall(''));
    for (const by of ['line', 'station', 'hour', 'day'] as const) {
      const parts = await overall(`by=${by}`);
      expect(parts.map((row) => row[by])).not.toContain(null);
      expect(sumsOf(parts), by).toEqual(whole);
    }
    const [first] = await overall('by=line,station');
    expect(sumsOf(await overall(`line=${first?.line}&station=${first?.station}`))).toEqual(
      sumsOf(first ? [first] : []),
    );
    const questions = [
      '',
      'by=line,day',
      'by=hour',
      'by=station',
      'by=station,hour',
      `line=${first?.line}&by=direction`,
    ];
    const answers = async () => {
      const all = [];
      for (const question of questions) all.push(await rows(question));
      return all;
    };
    const whileOpen = await answers();
    expect(await keepFilesReady({ ...runtime, clock: () => Date.now() + DAY * 1000 }, { id: 'city' })).toBeGreaterThan(
      0,
    );
    await runtime.db.query('DELETE FROM accuracy_counts');
    expect(await answers(), 'from the files of the closed day').toEqual(whileOpen);
    expect(await rows('feed=other')).toEqual([]);
    const csv = (await (await api.fetch('accuracy?format=csv')).text()).trim().split('\r\n');
    expect(csv).toHaveLength(6);
    expect(csv[0]).toContain('bucket,samples,accurate,early,late,share,unscored,coverage');
  });
});
