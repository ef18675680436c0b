import type { ReactNode } from 'react';
import type { Parameters } from '../api/client.ts';
import { type Refresh, useList } from '../api/queries.ts';
import { CsvLink } from './csv-link.tsx';
import { Card } from './page.tsx';
import { Loaded } from './states.tsx';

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
