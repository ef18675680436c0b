import { at } from '@linepulse/base';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { type HfpOptions, hfpMessage, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { RawMessage } from './lines.ts';
import { HfpReader } from './reader.ts';
import type { HfpBatch } from './report.ts';

const listed = (batch: HfpBatch) => ({ ...batch, reports: [...batch.reports] });
const read = (message: RawMessage, ...timetables: Timetable[]) => listed(new HfpReader().read([message], timetables));
const reportOf = (message: RawMessage, ...timetables: Timetable[]) => at(read(message, ...timetables).reports, 0);
const sent = (options: HfpOptions) => hfpMessage(START, options);
const timetable = await timetableFrom({
  timeZone: 'Europe/Helsinki',
  calls: { loop: 'A 08:00, B 08:05, C 08:10, B 08:15', early: 'A 01:10, B 01:20', night: 'A 25:10, B 25:20' },
});

describe('a message', () => {
  it('is read in our terms', () => {
    const fields = { dl: -95, dir: '2', stop: 1234567, lat: null, spd: -1, oper: 6 };
    expect(reportOf(sent({ fields, nextStop: '1234567' }))).toMatchObject({
      event: 'VP',
      timeMs: START * 1000,
      trip: {
        line: 'r1',
        direction: 1,
        serviceDate: '20260310',
        startSeconds: 8 * HOUR,
        plannedStart: START,
        tripId: null,
        timetableId: null,
      },
      stage: 'unknown',
      station: '1234567',
      call: null,
      vehicle: {
        ...{ key: '0018/00423', lat: null, lon: null, speed: null, bearing: 270, time: START, delay: 95 },
        ...{ stop: '1234567', stopStatus: 'stopped', lineName: '1', headsign: 'Itäkeskus (M)' },
      },
    });
  });

  it.each([
    ['ferry', 37, null, 37],
    ['ferry', 0, null, 0],
    ['ferry', 100, null, 100],
    ['ferry', 101, null, null],
    ['ferry', null, null, null],
    ['bus', 100, 'FULL', null],
    ['bus', 0, null, null],
    ['tram', 37, null, null],
    ['bus', undefined, null, null],
  ])('of a %s with occu %s has the occupancy %s, and the percentage %s', (mode, occu, occupancy, occupancyPercent) => {
    const { topic, ...message } = sent({ fields: { occu } });
    const { vehicle } = reportOf({ ...message, topic: topic.replace('/bus/', `/${mode}/`) });
    expect(vehicle).toMatchObject({ occupancy, occupancyPercent });
  });

  it('takes its route from a version 1 topic, whatever its headsign holds', () => {
    const topic = '/hfp/v1/journey/ongoing/bus/0018/00423/1816 3/1/Kamppi / Kampen/08:00/77/4/60;24/19/74/00';
    const report = reportOf({ ...sent({ fields: { route: undefined, dl: 0 } }), topic });
    expect(report).toMatchObject({
      trip: { line: '1816 3' },
      stage: 'unknown',
      station: '77',
      vehicle: { stop: '77', delay: 0 },
    });
  });

  it.each([
    ['a dead run', { ...sent({}), topic: '/hfp/v2/deadrun/ongoing/vp/bus/0018/00423' }],
    ['a signed-off vehicle', sent({ kind: 'signoff/ongoing' })],
    ['an upcoming trip', sent({ kind: 'journey/upcoming' })],
    ['a door event', sent({ event: 'DOO' })],
    ['a position at (0, 0)', sent({ fields: { lat: 0, long: 0 } })],
    ['a clock a day ahead', hfpMessage(START + DAY, { receivedAt: START })],
  ])('is skipped for %s', (_case, message) => {
    expect(read(message)).toEqual({ reports: [], errors: [], skipped: 1, until: START });
  });

  it.each([
    ['not-json', { ...sent({}), body: '{"VP":' }],
    ['no-event', { ...sent({}), body: '[{}]' }],
    ['not-hfp', { ...sent({}), topic: 'sensors/kitchen' }],
    ['no-time', sent({ fields: { tst: '2026-03-10 08:00' } })],
    ['no-journey', sent({ fields: { oday: '2026-02-30' } })],
    ['no-journey', sent({ fields: { dir: '3' } })],
    ['message-too-long', sent({ fields: { desi: 'x'.repeat(9_000) } })],
  ])('is an error: %s', (reason, message) => {
    expect(read(message)).toMatchObject({ reports: [], errors: [{ reason, outcome: 'error' }], skipped: 0 });
  });

  it('gets exactly one outcome, however it is mangled', () => {
    const names = ['tst', 'tsi', 'dl', 'lat', 'long', 'oday', 'start', 'dir', 'route', 'stop', 'ttdep', 'spd'];
    const values = fc.oneof(fc.jsonValue(), fc.constantFrom(1e300, -1e300, '999:00', '+275760-09-13T00:00:00Z'));
    const cut = (text: string, at: number, insert: string) => text.slice(0, at) + insert + text.slice(at + 3);
    const mangled = fc
      .tuple(
        fc.constantFrom('VP', 'ARS'),
        fc.dictionary(fc.constantFrom(...names), values, { maxKeys: 3 }),
        fc.nat(400),
        fc.nat(600),
        fc.string(),
      )
      .map(([event, fields, inTopic, inBody, text]) => {
        const { body } = sent({ event, fields: { stop: 'B', ...fields, toString: undefined } });
        return {
          ...sent({}),
          topic: cut(sent({ event }).topic, inTopic, text),
          body: inBody < body.length ? cut(body, inBody, text) : body,
        };
      });
    const reader = new HfpReader();
    const property = fc.property(fc.array(mangled, { maxLength: 10 }), (messages) => {
      const batch = listed(reader.read(messages, [timetable]));
      expect(batch.reports.length + batch.errors.length + batch.skipped).toBe(messages.length);
      expect(JSON.parse(JSON.stringify(batch))).toEqual(batch);
    });
    fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 500 });
  });
});

describe('a trip', () => {
  const nightStart = START + 17 * HOUR + 10 * MINUTE;
  const fields = { start: '01:10' };

  it('that starts after midnight is the 25:10 trip of its operating day', () => {
    const { trip } = reportOf(hfpMessage(nightStart + 60, { fields }), timetable);
    expect(trip).toEqual({
      line: 'r1',
      direction: 0,
      serviceDate: '20260310',
      startSeconds: 25 * HOUR + 10 * MINUTE,
      plannedStart: nightStart,
      tripId: 'night',
      timetableId: timetable.id,
    });
    expect(reportOf(hfpMessage(nightStart - DAY, { fields }), timetable).trip.tripId).toBe('early');
  });

  it('on a numbered variant of a route is on that route, unless the timetable has the variant', async () => {
    const lines = ['1816', '3001Z', '3001Z4'];
    const withLines = await timetableFrom({
      timeZone: 'Europe/Helsinki',
      calls: Object.fromEntries(lines.map((line) => [`on ${line}`, 'A 08:00, B 08:05'])),
      trips: lines.map((line) => ({ trip_id: `on ${line}`, route_id: line })),
    });
    const trips = ['1816 3', '3001Z3', '3001Z4', '9994 1'].map(
      (route) => reportOf(sent({ fields: { route } }), withLines).trip,
    );
    expect(trips.map(({ line, tripId }) => [line, tripId])).toEqual([
      ['1816', 'on 1816'],
      ['3001Z', 'on 3001Z'],
      ['3001Z4', 'on 3001Z4'],
      ['9994 1', null],
    ]);
  });

  it('wraps at midnight without a timetable too', () => {
    expect(reportOf(hfpMessage(nightStart - 300, { fields })).trip.plannedStart).toBe(nightStart);
  });

  it('is matched once a timetable arrives', () => {
    const reader = new HfpReader();
    expect(listed(reader.read([sent({})], [])).reports[0]?.trip.tripId).toBeNull();
    expect(listed(reader.read([sent({})], [timetable])).reports[0]?.trip.tripId).toBe('loop');
  });

  it('tells the two calls of a loop apart', () => {
    const callAt = (ttdep: string) => reportOf(sent({ event: 'ARS', fields: { stop: 'B', ttdep } }), timetable).call;
    expect(callAt('2026-03-10T06:05:00Z')).toEqual({ stop: 'B', sequence: 2, plannedTime: START + 300 });
    expect(callAt('2026-03-10T06:15:00Z')).toEqual({ stop: 'B', sequence: 4, plannedTime: START + 900 });
  });

  it('that the timetable lacks is one finding, however often it reports', () => {
    const reader = new HfpReader();
    reader.read(
      [1, 2, 3].map(() => sent({ fields: { start: '08:01' } })),
      [timetable],
    );
    expect(reader.takeReview().findings).toMatchObject([{ code: 'unmatched-trips', count: 1 }]);
    expect(reader.takeReview().findings).toEqual([]);
  });
});
