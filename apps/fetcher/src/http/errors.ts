import { STATUS_CODES } from 'node:http';
import { InputError } from '@linepulse/base';

interface Kind {
  /** Error codes of Node, OpenSSL and undici. */
  causes: RegExp;
  code: string;
  message: (host: string) => string;
  advice: string;
}

const TRUST_IT = 'save it as a PEM file and name that file in NODE_EXTRA_CA_CERTS.';

const KINDS: Kind[] = [
  {
    causes: /^(ENOTFOUND|EAI_)/,
    code: 'host-not-found',
    message: (host) => `The name ${host} could not be looked up.`,
    advice: "Check the URL's spelling, and that this machine is online.",
  },
  {
    causes: /^ECONNREFUSED$/,
    code: 'connection-refused',
    message: (host) => `${host} refused the connection.`,
    advice: "Check the URL's host and port. If they are right, the server is down.",
  },
  {
    causes: /^(E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL)$/,
    code: 'unreachable',
    message: (host) => `There is no route to ${host}.`,
    advice: 'Check that this machine is online, and that no firewall is in the way.',
  },
  {
    causes: /^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/,
    code: 'timeout',
    message: (host) => `${host} did not take the connection in time.`,
    advice: 'The server is down or overloaded, or a firewall is in the way.',
  },
  {
    causes:
      /^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|HPE_INVALID_EOF_STATE)$/,
    code: 'cut-short',
    message: (host) => `${host} closed the connection before its answer was complete.`,
    advice: 'Nothing of a partial answer is used. Tell the publisher if this keeps happening.',
  },
  {
    causes: /^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/,
    code: 'certificate-chain-incomplete',
    message: (host) =>
      `The certificate of ${host} leads to no known authority: an intermediate certificate is missing.`,
    advice: `Browsers fetch it by themselves. Ask the publisher to send the full chain; until then, ${TRUST_IT}`,
  },
  {
    causes: /^CERT_HAS_EXPIRED$/,
    code: 'certificate-expired',
    message: (host) => `The certificate of ${host} has expired.`,
    advice: "Ask the publisher to renew it, unless this machine's clock is wrong.",
  },
  {
    causes: /^CERT_NOT_YET_VALID$/,
    code: 'certificate-not-yet-valid',
    message: (host) => `The certificate of ${host} is not valid yet.`,
    advice: "Check this machine's clock.",
  },
  {
    causes: /SELF_SIGNED_CERT/,
    code: 'certificate-self-signed',
    message: (host) => `The certificate of ${host} is self-signed, or comes from a private authority.`,
    advice: `If you trust that certificate, ${TRUST_IT}`,
  },
  {
    causes: /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    code: 'certificate-wrong-name',
    message: (host) => `The certificate of ${host} was issued for another name.`,
    advice: "Use the host name that the publisher documents, or tell them of the certificate's fault.",
  },
  {
    causes: /^(ERR_SSL_|ERR_TLS_|EPROTO$)|CERT/,
    code: 'tls-failed',
    message: (host) => `No secure connection to ${host} could be made.`,
    advice: 'Check that the server speaks HTTPS on this port, with TLS 1.2 or later.',
  },
  {
    causes: /^(HPE_|HTTPParserError$|UND_ERR_HEADERS_OVERFLOW$)/,
    code: 'not-http',
    message: (host) => `The answer from ${host} is not valid HTTP.`,
    advice: "Check the URL's scheme and port.",
  },
  {
    causes: /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT_LENGTH_MISMATCH)$/,
    code: 'bad-header',
    message: (host) => `A header configured for ${host} cannot be sent.`,
    advice: 'Look for a space in its name, or a line break or an unusual character in its value.',
  },
];

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown';
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name;
}

/** Only the failure's code is passed on: a library's own message may quote the URL or a header. */
export function networkError(error: unknown, host: string): InputError {
  const cause = causeOf(error);
  const kind = KINDS.find(({ causes }) => causes.test(cause));
  if (kind) return new InputError(kind.code, kind.message(host), kind.advice);
  return new InputError(
    'request-failed',
    `The request to ${host} failed (${cause}).`,
    'Check that the URL can be reached from this machine.',
  );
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
