import { gapsBetween, type Listening } from '@linepulse/pipeline';
import { expect, it } from 'vitest';
import { Stretches } from './stretches.ts';

const spans = (noted: Listening[]) => gapsBetween(noted).map(({ code, sinceMs, untilMs }) => [code, sinceMs, untilMs]);

function listeningFrom(sinceMs: number, topics = ['bus', 'tram']) {
  const stretches = new Stretches();
  stretches.subscribed(topics, sinceMs);
  return stretches;
}

it('leaves one gap for all topics, from the last message before a lost connection', () => {
  const replica = listeningFrom(1_000);
  replica.heard(2_000, true);
  replica.lost(3_000);
  replica.subscribed(['bus', 'tram'], 4_000);
  replica.heard(5_000, true);
  expect(spans(replica.take(5_000, 5_000))).toEqual([['connection-lost', 2_000, 4_000]]);
});

it('leaves in the gap what a killed replica had heard and not stored', () => {
  const [killed, next] = [listeningFrom(1_000), listeningFrom(20_000)];
  killed.heard(9_000, true);
  next.heard(21_000, true);
  expect(spans([...killed.take(2_000, 9_000), ...next.take(21_000, 21_000)])).toEqual([
    ['not-listening', 2_000, 20_000],
  ]);
});

it('leaves no gap when a quiet topic is handed over', () => {
  const [first, second] = [listeningFrom(1_000), listeningFrom(60_000, ['tram'])];
  first.keepOnly(['bus'], 63_000);
  const noted = [...first.take(64_000, 64_000), ...second.take(90_000, 90_000)];
  expect([noted.length, spans(noted)]).toEqual([3, []]);
});

it.each<[string, (replica: Stretches) => void, unknown[]]>([
  ['finds its connection lost', (replica) => replica.lost(13_100), [['not-listening', 2_000, 10_000]]],
  ['gives up its topics', (replica) => replica.keepOnly([], 13_100), [['not-listening', 2_000, 10_000]]],
  ['keeps its connection', (replica) => [14_000, 15_000, 16_000].map((ms) => replica.awake(ms)), []],
])('counts the time that a replica was frozen as a gap unless the connection outlasts it: it %s', (_, then, gaps) => {
  const [frozen, next] = [listeningFrom(1_000), listeningFrom(10_000)];
  frozen.awake(2_000);
  frozen.heard(2_000, true);
  frozen.heard(13_000, true);
  frozen.awake(13_000);
  const onWaking = frozen.take(13_000, 13_000);
  then(frozen);
  next.heard(16_000, true);
  expect(spans([...onWaking, ...frozen.take(16_000, 16_000), ...next.take(16_000, 16_000)])).toEqual(gaps);
});
