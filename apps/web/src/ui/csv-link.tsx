import { Download } from 'lucide-react';
import { networkUrl, type Parameters } from '../api/client.ts';
import { useNetwork } from '../shell/network.ts';

export function CsvLink({ of, path, parameters }: { of: string; path: string; parameters: Parameters }) {
  const href = networkUrl(useNetwork().id, path, { ...parameters, format: 'csv' });
  return (
    <a className="button" href={href} download aria-label={`Download ${of} as CSV`}>
      <Download aria-hidden />
      CSV
    </a>
  );
}
