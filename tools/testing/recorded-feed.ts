import type { Responder } from './feed-server.ts';

/**
 * Serves bodies in turn, and moves on only when a fetcher shows by its `If-None-Match` that it has stored the last.
 * So every run is given the same snapshots, however slow or disturbed it is.
 */
export function inTurn(count: number, bodyAt: (index: number) => Uint8Array): Responder & { isDone(): boolean } {
  let index = 0;
  let isDone = false;
  const responder: Responder = ({ headers }) => {
    if (headers['if-none-match'] === `"${index}"`) {
      if (index === count - 1) isDone = true;
      else index++;
    }
    return { body: bodyAt(index), headers: { etag: `"${index}"` } };
  };
  return Object.assign(responder, { isDone: () => isDone });
}
