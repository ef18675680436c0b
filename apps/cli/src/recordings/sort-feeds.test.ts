import type { EntityType } from '@linepulse/model';
import { describe, expect, it } from 'vitest';
import { sortIntoFeeds } from './sort-feeds.ts';

const KINDS: Record<string, EntityType> = { t: 'trip', v: 'vehicle', a: 'alert' };

/** Polls 30 s apart. Each word is what one held; a dash is an empty one. */
const polls = (suffix: string, held: string, startSeconds = 0) =>
  held.split(' ').map((word, index) => {
    const seconds = startSeconds + 30 * index;
    return { name: `${seconds}${suffix}.pb`, timeMs: seconds * 1000, holds: [...word].flatMap((l) => KINDS[l] ?? []) };
  });

const sorted = (...feeds: ReturnType<typeof polls>[]) => sortIntoFeeds(feeds.flat()).map(({ bodies }) => bodies);

describe('bodies that were saved together', () => {
  it.each([
    ['by content, with the same times', polls('-x', 't t t'), polls('-y', 'a a a')],
    ['by content alone, empty ones included', polls('', 't t - t t t'), polls('', 'v v v v - v', 5)],
    ['where one is always empty', polls('-x', 't t t'), polls('-y', '- - -', 5)],
    ['where both hold the same kind', polls('-bus', 't t t'), polls('-rail', 't ta t')],
  ])('are two feeds %s', (_, one, other) => {
    expect(sorted(one, other)).toEqual([one, other]);
  });

  it.each([
    ['is empty now and then', polls('', '- t t - - t')],
    ['carries trips and positions together', polls('', 't tv v - va a t')],
    ['changes its names', [...polls('am', 't t -'), ...polls('pm', 't - t', 90)]],
  ])('stay one feed that %s', (_, bodies) => {
    expect(sorted(bodies)).toEqual([bodies]);
  });
});
