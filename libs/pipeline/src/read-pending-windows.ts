import { byFeedOrder } from '@linepulse/model';
import { DIMENSIONS, type FeedWindow, feedWindowsOf, type WindowFilter } from '@linepulse/statistics/windows';
import { Offsets } from './offsets.ts';
import { isSilent, listPendingWindows, type PendingSamples, readPendingSamples } from './pending-windows.ts';
import { networkOf, type Runtime } from './runtime.ts';

/** In the order of the config, which decides where a trip counts when two feeds give it a delay. */
export function inFeedOrder(runtime: Runtime, network: string, windows: PendingSamples[]): PendingSamples[] {
  const compare = byFeedOrder(networkOf(runtime, network)?.feeds.map(({ id }) => id) ?? []);
  return windows.toSorted((a, b) => compare(a.feed, b.feed));
}

/** The windows in a range that the database does not have as they stand, the open ones included. */
export async function readPendingWindows(runtime: Runtime, filter: WindowFilter): Promise<FeedWindow[]> {
  const { broker, config, clock } = runtime;
  const { network, from, to } = filter;
  const listed = (await listPendingWindows(broker, network)).filter(({ start }) => start >= from && start < to);
  const unstoredStarts = new Set(listed.filter(({ isStored }) => !isStored).map(({ start }) => start));
  const wanted = listed.filter(({ start }) => unstoredStarts.has(start));
  const offsets = await Offsets.read(broker, network);
  const pending = inFeedOrder(runtime, network, await readPendingSamples(broker, network, wanted)).map((window) => ({
    ...window,
    partial: !window.isWhole && !isSilent(window, offsets, clock(), config.pipeline.windowSeconds),
  }));
  return [...unstoredStarts]
    .flatMap((start) => feedWindowsOf(pending.filter((window) => window.start === start)))
    .map((window) => narrowed(window, filter));
}

function narrowed(window: FeedWindow, { dimension, id }: WindowFilter): FeedWindow {
  for (const name of DIMENSIONS) {
    const isWanted = (cellId: string) => (dimension ?? name) === name && (id ?? cellId) === cellId;
    window.histograms[name] = new Map([...window.histograms[name]].filter(([cellId]) => isWanted(cellId)));
  }
  return window;
}
