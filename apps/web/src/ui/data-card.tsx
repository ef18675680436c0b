import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { networkUrl, type Parameters } from '../api/client.ts';
import { type Refresh, useList } from '../api/queries.ts';
import { useNetwork } from '../shell/network.ts';
import { Card, Loaded } from './page.tsx';

export function CsvLink({ of, path, parameters }: { of: string; path: string; parameters: Parameters }) {
  const href = networkUrl(useNetwork().id, path, { ...parameters, format: 'csv' });
  return (
    <a className="button" href={href} download aria-label={`Download ${of} as CSV`}>
      <Download aria-hidden />
      CSV
    </a>
  );
}

interface ListCardProps<Row> {
  title: string;
  note: string;
  path: string;
  parameters: Parameters;
  refresh?: Refresh;
  children(rows: Row[]): ReactNode;
}

/** Shows one of the API's lists, and offers the same rows as CSV. */
export function ListCard<Row>({ title, note, path, parameters, refresh, children }: ListCardProps<Row>) {
  const download = <CsvLink of={title.toLowerCase()} path={path} parameters={parameters} />;
  return (
    <Card title={title} note={note} actions={download}>
      <Loaded query={useList<Row>(path, parameters, { refresh })}>{children}</Loaded>
    </Card>
  );
}
