import { hashText } from '@linepulse/base';
import { rewriteUrl } from '@linepulse/config';

/** The release named a folder after the first `--feed`, with every value of its query masked. */
export function releasedFolderOf(address: string): string {
  const masked = rewriteUrl(new URL(address), ({ place, value, isKey }) =>
    isKey || place === 'query' ? '***' : value,
  );
  const { hostname, pathname, search } = new URL(masked);
  return `${hostname.replace(/[^\w.-]/g, '-')}-${hashText(pathname + search).toString(36)}`;
}
