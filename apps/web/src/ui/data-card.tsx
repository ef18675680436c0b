import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Outcome } from '../api/outcome.ts';
import { csvText } from '../format/csv.ts';
import { useNetwork } from '../shell/network.ts';
import { Card } from './page.tsx';
import { Loaded } from './states.tsx';

interface DataCardProps<Data> {
  title: string;
  /** What its figures count, in a sentence or two. `history/meanings.ts` has the usual ones. */
  counts: ReactNode;
  query: Outcome<Data>;
  /** The rows that it shows, filters included, with a key for each column. */
  csv(data: Data): readonly object[];
  actions?: ReactNode;
  children(data: Data): ReactNode;
}

/** A card of figures. Its CSV is made from the very answer on show, so the two cannot differ. */
export function DataCard<Data>({ title, counts, query, csv, actions, children }: DataCardProps<Data>) {
  const rows = query.data === undefined ? [] : csv(query.data);
  return (
    <Card
      title={title}
      note={counts}
      actions={
        <>
          {actions}
          <CsvButton of={title.toLowerCase()} rows={rows} />
        </>
      }
    >
      <Loaded query={query}>{children}</Loaded>
    </Card>
  );
}

/** These fields of each row, for a card's `csv`. */
export const fieldsOf = <Row,>(rows: readonly Row[], ...names: (keyof Row & string)[]): object[] =>
  rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));

export function CsvButton({ of, rows }: { of: string; rows: readonly object[] }) {
  const { id } = useNetwork();
  function download() {
    const href = URL.createObjectURL(new Blob([csvText(rows)], { type: 'text/csv' }));
    Object.assign(document.createElement('a'), { href, download: `${id}-${of.replace(/\W+/g, '-')}.csv` }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <button
      type="button"
      className="button"
      aria-label={`Download ${of} as CSV`}
      disabled={rows.length === 0}
      onClick={download}
    >
      <Download aria-hidden />
      CSV
    </button>
  );
}
