import { Check, LinkIcon } from 'lucide-react';
import { useState } from 'react';
import { useSearch } from 'wouter';

/** The URL is the view. A page served over plain HTTP from another machine has no clipboard, and gets no button. */
export function CopyLink() {
  const search = useSearch();
  const [copied, setCopied] = useState<string>();
  if (!navigator.clipboard) return null;
  const copy = () => navigator.clipboard.writeText(location.href).then(() => setCopied(search));
  return (
    <button type="button" className="button" aria-live="polite" onClick={copy}>
      {copied === search ? <Check aria-hidden /> : <LinkIcon aria-hidden />}
      {copied === search ? 'Link copied' : 'Copy link'}
    </button>
  );
}
