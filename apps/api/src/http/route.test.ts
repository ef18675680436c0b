import { networkWith } from '@linepulse/config';
import { expect, it } from 'vitest';
import { feedsAsked } from './route.ts';

it('misses a feed only if one is named, as a stored network has none', () => {
  const network = networkWith({ id: 'city', feeds: [] });
  expect(feedsAsked(network, undefined)).toEqual([]);
  expect(() => feedsAsked(network, 'trips')).toThrow('The network has no feed "trips".');
});
