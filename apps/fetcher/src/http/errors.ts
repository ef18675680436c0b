import { STATUS_CODES } from 'node:http';
import { format } from 'node:util';
import { InputError } from '@linepulse/base';

const TRUST_IT = 'save it as a PEM file and name that file in NODE_EXTRA_CA_CERTS.';

/** Causes are error codes of Node, OpenSSL and undici. The first row that fits counts. */
const KINDS: [causes: RegExp, code: string, message: string, advice: string][] = [
  [
    /^(ENOTFOUND|EAI_)/,
    'host-not-found',
    'The name %s could not be looked up.',
    "Check the URL's spelling, and that this machine is online.",
  ],
  [
    /^ECONNREFUSED$/,
    'connection-refused',
    '%s refused the connection.',
    "Check the URL's host and port. If they are right, the server is down.",
  ],
  [
    /^(E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL)$/,
    'unreachable',
    'There is no route to %s.',
    'Check that this machine is online, and that no firewall is in the way.',
  ],
  [
    /^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/,
    'timeout',
    '%s did not take the connection in time.',
    'The server is down or overloaded, or a firewall is in the way.',
  ],
  [
    /^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|HPE_INVALID_EOF_STATE)$/,
    'cut-short',
    '%s closed the connection before its answer was complete.',
    'Nothing of a partial answer is used. Tell the publisher if this keeps happening.',
  ],
  [
    /^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/,
    'certificate-chain-incomplete',
    'The certificate of %s leads to no known authority: an intermediate certificate is missing.',
    `Browsers fetch it by themselves. Ask the publisher to send the full chain; until then, ${TRUST_IT}`,
  ],
  [
    /^CERT_HAS_EXPIRED$/,
    'certificate-expired',
    'The certificate of %s has expired.',
    "Ask the publisher to renew it, unless this machine's clock is wrong.",
  ],
  [
    /^CERT_NOT_YET_VALID$/,
    'certificate-not-yet-valid',
    'The certificate of %s is not valid yet.',
    "Check this machine's clock.",
  ],
  [
    /SELF_SIGNED_CERT/,
    'certificate-self-signed',
    'The certificate of %s is self-signed, or comes from a private authority.',
    `If you trust that certificate, ${TRUST_IT}`,
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    'certificate-wrong-name',
    'The certificate of %s was issued for another name.',
    "Use the host name that the publisher documents, or tell them of the certificate's fault.",
  ],
  [
    /^(ERR_SSL_|ERR_TLS_|EPROTO$)|CERT/,
    'tls-failed',
    'No secure connection to %s could be made.',
    'Check that the server speaks HTTPS on this port, with TLS 1.2 or later.',
  ],
  [
    /^(HPE_|HTTPParserError$|UND_ERR_HEADERS_OVERFLOW$)/,
    'not-http',
    'The answer from %s is not valid HTTP.',
    "Check the URL's scheme and port.",
  ],
  [
    /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT_LENGTH_MISMATCH)$/,
    'bad-header',
    'A header configured for %s cannot be sent.',
    'Look for a space in its name, or a line break or an unusual character in its value.',
  ],
];

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown';
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name;
}

/** Only the failure's code is passed on: a library's own message may quote the URL or a header. */
export function networkError(error: unknown, host: string): InputError {
  const cause = causeOf(error);
  const [, code = 'request-failed', message = `The request to %s failed (${cause}).`, advice] =
    KINDS.find(([causes]) => causes.test(cause)) ?? [];
  return new InputError(code, format(message, host), advice ?? 'Check that the URL can be reached from this machine.');
}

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
