import { createHash } from 'node:crypto';
import { addressWithoutKeys, type FeedConfig, type NetworkConfig } from '@linepulse/config';

/** Which feeds a network's history came from. Addresses are digests, so no key is stored, even one that was missed. */
export interface Sources {
  /** Every address that it has had, with the id of that feed. */
  feedIds: Record<string, string>;
  /** The addresses that it had last, and their hosts, for people to know it by. */
  latest: string[];
  hosts: string[];
}

type Addressed = Exclude<FeedConfig, { kind: 'recording' }>;

const addressedIn = ({ feeds }: NetworkConfig): Addressed[] => feeds.filter((feed) => feed.kind !== 'recording');

function digestOf(feed: Addressed): string {
  const address = addressWithoutKeys(feed.url, feed.kind === 'http' ? feed.headers : {});
  return createHash('sha256').update(address).digest('hex').slice(0, 16);
}

export function sourcesOf(network: NetworkConfig, earlier?: Sources | null): Sources {
  const feeds = addressedIn(network);
  return {
    feedIds: { ...earlier?.feedIds, ...Object.fromEntries(feeds.map((feed) => [digestOf(feed), feed.id])) },
    latest: feeds.map(digestOf).sort(),
    hosts: [...new Set(feeds.map(({ url }) => new URL(url).host))].sort(),
  };
}

/** Feeds may be added, or left out. One in the place of another may be another city's, whatever else they share. */
export const goesOnFrom = (stored: Sources, { latest }: Sources): boolean =>
  latest.every((digest) => digest in stored.feedIds) || stored.latest.every((digest) => latest.includes(digest));

export const sharesFeed = (stored: Sources, { latest }: Sources): boolean =>
  latest.some((digest) => digest in stored.feedIds);

/** For feeds that nobody named: each keeps the id that it has in the history, and one that moved keeps its old one. */
export function keepFeedIds(network: NetworkConfig, stored: Sources): void {
  const feeds = addressedIn(network);
  const digests = feeds.map(digestOf);
  const gone = stored.latest.filter((digest) => !digests.includes(digest));
  const added = digests.filter((digest) => !(digest in stored.feedIds));
  const movedFrom = gone.length === 1 && added.length === 1 ? gone[0] : undefined;
  const taken = new Set<string>();
  const knownFirst = feeds.toSorted(
    (a, b) => Number(added.includes(digestOf(a))) - Number(added.includes(digestOf(b))),
  );
  for (const feed of knownFirst) {
    const digest = digestOf(feed);
    // Feeds that differ only in their keys cannot be told apart.
    const isTwin = digests.indexOf(digest) !== digests.lastIndexOf(digest);
    const wanted = (!isTwin && (stored.feedIds[digest] ?? (movedFrom && stored.feedIds[movedFrom]))) || feed.id;
    feed.id = taken.has(wanted) ? `${wanted}-${digest.slice(0, 4)}` : wanted;
    taken.add(feed.id);
  }
}
