import { STATUS_CODES } from 'node:http';
import { InputError } from '@linepulse/base';

/** What became of the configured headers and the URL's password by the last hop of a request. */
export type Credentials = 'none' | 'sent' | 'withheld';

interface Refusal {
  status: number;
  host: string;
  credentials: Credentials;
  retryAfterSeconds: number | null;
}

const CREDENTIALS_ADVICE: Record<Credentials, string> = {
  none: 'Check the credentials: no header is configured, so a key is either missing or wrong in the URL.',
  sent: 'Check the credentials: the key may be wrong, expired, or expected under another header name.',
  withheld:
    'The request was redirected to another origin, and credentials never follow such a redirect. ' +
    'If you trust that origin, configure its URL directly.',
};

function explain({ status, credentials }: Refusal): [code: string, advice: string] {
  if (status === 401) return ['unauthorized', CREDENTIALS_ADVICE[credentials]];
  if (status === 403) return ['forbidden', CREDENTIALS_ADVICE[credentials]];
  if (status === 404 || status === 410) return ['not-found', 'Check the URL: the publisher may have moved it.'];
  if (status === 429) {
    return ['rate-limited', 'If this keeps happening, set a longer `interval`, or a rate for the host under `hosts`.'];
  }
  if (status === 503) return ['unavailable', 'The server is overloaded or under maintenance. This usually passes.'];
  if (status >= 500) return ['server-error', "The fault is on the publisher's side. Tell them if it lasts."];
  return ['unexpected-status', "Check the URL and the headers against the publisher's instructions."];
}

/** An answer that carries no feed. Its page and its reason phrase are never quoted, as they may repeat a key. */
export class StatusError extends InputError {
  readonly status: number;
  readonly retryAfterSeconds: number | null;

  constructor(refusal: Refusal) {
    const { status, host, retryAfterSeconds } = refusal;
    const [code, advice] = explain(refusal);
    const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
    const wait = retryAfterSeconds ? `, and asked for a wait of ${retryAfterSeconds} s` : '';
    super(code, `${host} answered ${answer}${wait}.`, advice);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}
