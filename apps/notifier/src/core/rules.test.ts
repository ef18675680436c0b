import type { FeedHealth } from '@linepulse/pipeline';
import { testNetwork } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { watchFeeds } from './feeds.ts';
import { type ClosedWindow, watchLines } from './lines.ts';
import { bodyOf, lineEvent } from './messages.ts';

it.each([
  ['a fault that passes', 'ok failing failing ok failing failing ok', []],
  ['a fault that lasts', 'failing failing failing failing ok ok ok ok', ['2 failing', '6 ok']],
  ['one fault after another', 'failing stale stale blocked blocked blocked', ['2 stale']],
  ['a good poll among bad ones', 'failing failing failing ok failing failing failing', ['2 failing']],
  ['a start', 'starting starting starting ok ok ok', []],
  ['starting, which is no recovery', 'stale stale stale starting starting starting', ['2 stale']],
])('judges a feed, looked at every 15 s, through %s', (_, states, expected) => {
  const watches = new Map();
  const told = states.split(' ').flatMap((state, look) => {
    const feed = { id: 'trips', state, summary: '', problems: [], gaps: [] } as FeedHealth;
    return watchFeeds(watches, [feed], look * 15_000).map(() => `${look} ${state}`);
  });
  expect(told).toEqual(expected);
});

const NONE = null;
const RULES = { limitSeconds: 600, isEveryFeedHeard: true };
const windowOf = (median: number | null, index: number): ClosedWindow => ({
  start: index * 300,
  seconds: 300,
  medians: new Map(median === null ? [] : [['r1', median]]),
});
const HALF_AN_HOUR = Array(6).fill(NONE);

it.each([
  ['stays under the limit', [599, -900, NONE, 0], true, []],
  ['reaches it and recovers', [600, 900, 479, 479, 0], true, ['0 behind', '3 recovered']],
  ['hovers around it', [610, 590, 590, 610, 480, 480], true, ['0 behind']],
  ['jumps about', [700, 0, 700, 0, 700], true, ['0 behind']],
  ['stops running, and starts on time', [700, ...HALF_AN_HOUR, 0, 0], true, ['0 behind', '6 stopped']],
  ['pauses between trips', [700, NONE, NONE, NONE, 700, NONE, NONE, NONE, 700], true, ['0 behind']],
  ['is unseen while a feed is out', [700, ...HALF_AN_HOUR, 700], false, ['0 behind']],
])('judges a line that %s', (_, medians, isEveryFeedHeard, expected) => {
  const watches = new Map();
  const told = medians.flatMap((median, index) =>
    watchLines(watches, [windowOf(median, index)], { ...RULES, isEveryFeedHeard }).map(
      ({ kind }) => `${index} ${kind}`,
    ),
  );
  expect(told).toEqual(expected);
});

it('tells only how things stand after catching up on several windows', () => {
  expect(watchLines(new Map(), [700, 0, 0].map(windowOf), RULES)).toEqual([]);
  expect(watchLines(new Map(), [700, 0, 0, 800].map(windowOf), RULES)).toMatchObject([{ window: { start: 900 } }]);
});

it("keeps a feed's text as it is in the data, and harmless in the chat text", () => {
  const name = '<!channel> @here\n*a* & [b](https://evil.example)';
  const event = lineEvent({ kind: 'behind', line: 'r1', window: windowOf(630, 0) }, name, 600);
  const { data, text } = JSON.parse(bodyOf(event, testNetwork({ origin: 'simulated' }), 0, (same) => same));
  expect(data).toMatchObject({ lineName: name, medianDelay: 630, origin: 'simulated' });
  expect(text).not.toMatch(/[<>\n]|@here|\*a|\]\(|:\/\/|evil\.example/);
  expect(text.replaceAll('\u2060', '')).toBe(
    'city (simulated): Line &lt;!channel&gt; @here *a* &amp; [b](https://evil.example) has fallen behind. Its median delay is 10.5 min.',
  );
});
