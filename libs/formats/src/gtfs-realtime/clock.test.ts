import { describe, expect, it } from 'vitest';
import { brokenClockFinding, clockFindings, type FeedClock, judgeSnapshot, NEW_FEED_CLOCK } from './clock.ts';

const START = 1_804_665_600;

/** Times are seconds after START. Each body is new unless it is named. */
function feedPoller() {
  let clock: FeedClock = NEW_FEED_CLOCK;
  let bodies = 0;
  const poll = (header: number | null, receivedAt: number, digest = `body ${bodies++}`) => {
    const headerTime = header === null ? null : START + header;
    const judgement = judgeSnapshot(clock, { headerTime, digest, receivedAtMs: (START + receivedAt) * 1000 + 400 });
    clock = JSON.parse(JSON.stringify(judgement.clock));
    return judgement.verdict === 'accepted' ? judgement.time - START : judgement.verdict;
  };
  return { poll, finding: () => brokenClockFinding(clock), codes: () => clockFindings(clock).map(({ code }) => code) };
}

describe('judgeSnapshot', () => {
  it('keeps two servers behind one address in order', () => {
    const { poll } = feedPoller();
    expect([poll(30, 35), poll(10, 45), poll(30, 55), poll(50, 65)]).toEqual([30, 'regressed', 'duplicate', 50]);
  });

  it('gives a header far ahead the time of receipt, so that the next is accepted', () => {
    const { poll } = feedPoller();
    expect([poll(3 * 3600, 5), poll(20, 25)]).toEqual([5, 20]);
  });

  it('believes a header up to 60 s ahead', () => {
    expect(feedPoller().poll(60, 0)).toBe(60);
    expect(feedPoller().poll(61, 0)).toBe(0);
  });

  it('believes a steady lead of up to 15 minutes, and says so', () => {
    const { poll, codes } = feedPoller();
    expect([poll(120, 0), poll(135, 20), poll(160, 40)]).toEqual([0, 135, 160]);
    expect(codes()).toEqual(['clock-ahead']);
    const far = feedPoller();
    expect([far.poll(1000, 0), far.poll(1020, 20)]).toEqual([0, 20]);
    expect(far.codes()).toEqual(['header-ahead']);
  });

  it('does not believe one header that jumps ahead, even within 15 minutes', () => {
    const { poll } = feedPoller();
    expect([poll(5, 0), poll(600, 20), poll(45, 40)]).toEqual([5, 20, 45]);
  });

  it('takes the time of receipt without a header time, and knows the same body again', () => {
    const { poll } = feedPoller();
    const polls = [poll(null, 0, 'full'), poll(null, 20, 'full'), poll(null, 40, 'empty'), poll(null, 60, 'full')];
    expect(polls).toEqual([0, 'duplicate', 40, 60]);
  });

  it('accepts a recording made long ago', () => {
    const { poll } = feedPoller();
    expect([poll(-9e7, 0), poll(-9e7 + 60, 1)]).toEqual([-9e7, -9e7 + 60]);
  });

  it.each([
    { fault: 'sticks', header: () => 0, verdict: 'duplicate' },
    { fault: 'falls back an hour', header: (now: number) => now - 3600, verdict: 'regressed' },
  ])('skips for 5 minutes when the header $fault, then takes the time of receipt', ({ header, verdict }) => {
    const { poll, finding } = feedPoller();
    poll(0, 0);
    for (let now = 20; now < 320; now += 20) expect(poll(header(now), now)).toBe(verdict);
    expect(finding()).toBeNull();
    expect([poll(header(320), 320), poll(header(340), 340, 'last')]).toEqual([320, 340]);
    expect(finding()).toMatchObject({ code: 'broken-clock', message: expect.stringContaining('08:05:20Z') });
    expect(poll(header(340), 360, 'last')).toBe('duplicate');
  });

  it.each([
    { lag: 2, expected: [338, 358, 378] },
    { lag: 30, expected: ['regressed', 330, 350] },
  ])('returns to a header that is sound again and lags $lag s', ({ lag, expected }) => {
    const { poll, finding } = feedPoller();
    for (let now = 0; now <= 320; now += 20) poll(0, now);
    expect([340, 360, 380].map((now) => poll(now - lag, now))).toEqual(expected);
    expect(finding()).toBeNull();
  });

  it('never takes a dead producer for a broken clock, even behind two servers', () => {
    const { poll, finding } = feedPoller();
    poll(30, 30, 'first server');
    for (let now = 60; now < 3600; now += 60) {
      expect([poll(10, now, 'second server'), poll(30, now + 30, 'first server')]).toEqual(['regressed', 'duplicate']);
    }
    expect(finding()).toBeNull();
  });

  it('does not count a quiet night towards the 5 minutes', () => {
    const { poll } = feedPoller();
    expect([poll(0, 0, 'same'), poll(0, 3600, 'same'), poll(0, 3620)]).toEqual([0, 'duplicate', 'duplicate']);
  });
});
