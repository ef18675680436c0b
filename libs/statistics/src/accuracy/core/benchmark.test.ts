import { at } from '@linepulse/base';
import { expect, it } from 'vitest';
import { noCounts, scoredSlot, scoresOf } from './benchmark.ts';

function scored(samples: [awaySeconds: number, error: number][]) {
  const counts = noCounts();
  for (const [away, error] of samples) {
    const slot = scoredSlot(0, away - error, away);
    if (slot !== null) counts[slot] = at(counts, slot) + 1;
  }
  return scoresOf(counts);
}

it.each([
  ['0-3', 0, 179, -30, 90],
  ['3-6', 180, 359, -60, 150],
  ['6-10', 360, 599, -60, 210],
  ['10-15', 600, 899, -90, 270],
])('includes both limits of the error in bucket %s', (name, first, last, earliest, latest) => {
  const scores = scored([
    [first, earliest - 1],
    [last, earliest],
    [first, latest],
    [last, latest + 1],
  ]);
  expect(scores.find(({ bucket }) => bucket === name)).toMatchObject({ samples: 4, accurate: 2, early: 1, late: 1 });
  expect(scores.at(-1)).toMatchObject({ samples: 4, share: null });
});

it("takes the plain mean of the buckets' shares, and leaves out what is in no bucket", () => {
  const scores = scored([
    [-1, 0],
    [900, 0],
    [10, 0],
    [10, 0],
    [10, 0],
    [200, 0],
    [400, 0],
    [700, 500],
  ]);
  expect(scores.at(-1)).toMatchObject({ samples: 6, accurate: 5, share: 0.75 });
});
