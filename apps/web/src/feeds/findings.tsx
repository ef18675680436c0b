import type { Feed } from '@linepulse/api/answers';
import { formatCount } from '../format/quantities.ts';
import { Table } from '../ui/table.tsx';

export function Findings({ findings }: Pick<Feed, 'findings'>) {
  if (findings.length === 0) return null;
  return (
    <Table
      rows={findings}
      keyOf={({ code, message }) => code + message}
      columns={[
        {
          title: 'Quality finding',
          className: 'name',
          cell: ({ message, example }) => (
            <>
              {message}
              {example && (
                <div className="muted">
                  For example <code>{example}</code>
                </div>
              )}
            </>
          ),
        },
        { title: 'Count', className: 'number', cell: ({ count }) => formatCount(count) },
      ]}
    />
  );
}
