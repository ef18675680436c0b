import { Link, Redirect, useRoute } from 'wouter';
import { useNetworks } from '../api/queries.ts';
import { Empty, Loading } from '../ui/states.tsx';
import { NetworkContext } from './network.ts';
import { NetworkShell } from './network-shell.tsx';
import './shell.css';

export function App() {
  const { data: networks, error } = useNetworks();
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
      {networks && (
        <Empty title="There is no such network">
          <Link href="/">Go to the first page</Link>
        </Empty>
      )}
      {!networks && (error ? <Empty title={error.message}>This page keeps trying.</Empty> : <Loading />)}
    </main>
  );
}
