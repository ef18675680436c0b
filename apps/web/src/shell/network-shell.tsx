import { Suspense, useEffect, useState } from 'react';
import { useFeeds } from '../api/queries.ts';
import { secondsOf } from '../format/time.ts';
import { LiveNetwork } from '../live/live-network.ts';
import { LiveContext } from '../live/use-live.ts';
import { Loading } from '../ui/states.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { Header } from './header.tsx';
import { useNetwork } from './network.ts';
import { StatusBanner } from './status.tsx';
import { CurrentView } from './views.tsx';

export function NetworkShell({ view }: { view: string | undefined }) {
  const network = useNetwork();
  const [live] = useState(() => new LiveNetwork(network));
  useEffect(() => live.follow(), [live]);

  // The stream does not say how long ago its first state was received.
  const { data: feeds, dataUpdatedAt } = useFeeds();
  useEffect(() => {
    const answeredAtMs = performance.now() - (Date.now() - dataUpdatedAt);
    for (const { snapshotTime, ageSeconds } of feeds ?? []) {
      if (snapshotTime) live.clock.observe(secondsOf(snapshotTime), ageSeconds ?? 0, answeredAtMs);
    }
  }, [live, feeds, dataUpdatedAt]);

  return (
    <LiveContext value={live}>
      <Header view={view} />
      <main>
        <StatusBanner view={view} />
        <ErrorBoundary key={view}>
          <Suspense fallback={<Loading />}>
            <CurrentView view={view} />
          </Suspense>
        </ErrorBoundary>
      </main>
    </LiveContext>
  );
}
