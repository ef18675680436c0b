import type { Receipt, Recording } from '../recordings/recording.ts';

/** The receipts of several feeds as one sequence. On a tie, the feed listed first goes first. */
export async function* inTimeOrder(recordings: readonly Recording[]): AsyncIterable<Receipt & { feed: string }> {
  const heads = await Promise.all(
    recordings.map(async ({ feed, receipts }) => {
      const rest = (async function* () {
        yield* receipts();
      })();
      return { feed, rest, next: (await rest.next()).value };
    }),
  );
  const timeOf = (head: (typeof heads)[number]) => head.next?.timeMs ?? Number.POSITIVE_INFINITY;
  while (heads.length > 0) {
    const earliest = heads.reduce((best, head) => (timeOf(head) < timeOf(best) ? head : best));
    if (!earliest.next) return;
    yield { ...earliest.next, feed: earliest.feed };
    earliest.next = (await earliest.rest.next()).value;
  }
}
