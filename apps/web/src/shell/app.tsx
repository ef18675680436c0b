import './shell.css';
import { Component, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Link, Redirect, useRoute } from 'wouter';
import { useFeeds, useNetworks } from '../api/queries.ts';
import { secondsOf } from '../format/time.ts';
import { LiveNetwork } from '../live/live-network.ts';
import { LiveContext } from '../live/use-live.ts';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { Header } from './header.tsx';
import { NetworkContext, useNetwork } from './network.ts';
import { StatusBanner } from './status.tsx';
import { CurrentView } from './views.tsx';

export function App() {
  const query = useNetworks();
  const networks = query.data;
  const [, asked] = useRoute<{ id: string; view?: string }>('/networks/:id/:view?');
  const network = networks?.find(({ id }) => id === asked?.id);
  if (network) {
    return (
      <NetworkContext value={network}>
        <NetworkShell key={network.id} view={asked?.view} />
      </NetworkContext>
    );
  }
  if (networks?.[0] && !asked) return <Redirect to={`/networks/${networks[0].id}`} replace />;
  return (
    <main className="splash">
      <h1>Linepulse</h1>
      <Loaded query={query} subject="The networks">
        {() => (
          <Empty title="There is no such network">
            <Link href="/">Go to the first page</Link>
          </Empty>
        )}
      </Loaded>
    </main>
  );
}

function NetworkShell({ view }: { view: string | undefined }) {
  const network = useNetwork();
  const [live] = useState(() => new LiveNetwork(network));
  useEffect(() => live.follow(), [live]);

  // The stream does not say how long ago its first state was received.
  const { data: feeds, dataUpdatedAt } = useFeeds();
  useEffect(() => {
    // While the stream is cut the map stands still, and so must its time.
    if (live.connection !== 'open') return;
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

let hasLostCode = false;
addEventListener('vite:preloadError', () => {
  hasLostCode = true;
});

/** A browser does not ask again for code that it failed to get, so only loading the page anew mends that. */
function ReloadWhenBack() {
  const { dataUpdatedAt } = useNetworks();
  const [failedAtMs] = useState(Date.now);
  useEffect(() => {
    if (dataUpdatedAt > failedAtMs) location.reload();
  }, [dataUpdatedAt, failedAtMs]);
  const error = new Error('It will load once Linepulse answers.');
  return (
    <Loaded query={{ data: undefined, error }} subject="This view">
      {() => null}
    </Loaded>
  );
}

/** Keeps the other views within reach when one fails, as the map does in a browser without WebGL. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    if (hasLostCode) return <ReloadWhenBack />;
    return (
      <Empty title="This view could not be shown">
        {this.state.error.message} <a href={location.pathname + location.search}>Load it again</a>
      </Empty>
    );
  }
}
