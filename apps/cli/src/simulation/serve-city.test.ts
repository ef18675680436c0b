import { createCity } from '@linepulse/simulator';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { serveCity } from './serve-city.ts';

const START = Date.parse('2026-03-10T08:00Z') / 1000;
let nowMs = 0;
const city = createCity({ lines: 1, vehicles: 2 });
const { urls, close } = await serveCity({ city, clock: () => nowMs, refreshSeconds: 10 });

beforeEach(() => {
  nowMs = START * 1000;
});
afterAll(close);

it.each([
  ['gtfs', () => city.timetableZip(2026)],
  ['tripUpdates', () => city.tripUpdates(START)],
  ['vehiclePositions', () => city.vehiclePositions(START)],
  ['alerts', () => city.alerts(START)],
  ['districts', () => Buffer.from(JSON.stringify(city.districts))],
] as const)('serves %s on loopback', async (name, expected) => {
  expect(new URL(urls[name]).hostname).toBe('127.0.0.1');
  const response = await fetch(urls[name]);
  expect(Buffer.from(await response.arrayBuffer()).equals(expected())).toBe(true);
});

it('answers 304 until the feed is refreshed', async () => {
  const first = await fetch(urls.tripUpdates);
  const statusAfter = async (seconds: number) => {
    nowMs = (START + seconds) * 1000;
    const headers = { 'if-none-match': first.headers.get('etag') ?? '' };
    return (await fetch(urls.tripUpdates, { headers })).status;
  };
  expect(await statusAfter(9)).toBe(304);
  expect(await statusAfter(10)).toBe(200);
});
