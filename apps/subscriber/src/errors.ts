import { InputError } from '@linepulse/base';

const CHECK_URL = "Check the URL's scheme, port and path: mqtt:// is usually on 1883, and mqtts:// on 8883.";

/** Causes are Node's error codes, and MQTT's return codes. */
const KINDS: [causes: RegExp, code: string, happened: string, advice: string][] = [
  [/^(ENOTFOUND|EAI_)/, 'host-not-found', 'has no known address', "Check the URL's spelling, and that you are online."],
  [/^ECONNREFUSED$/, 'connection-refused', 'refused the connection', `${CHECK_URL} If they are right, it is down.`],
  [/UNREACH$|^ETIMEDOUT$/, 'unreachable', 'cannot be reached', "Check that no firewall closes the broker's port."],
  [/^[45]$/, 'unauthorized', 'refused the login', "Check the feed's username and password."],
  [/^[123]$/, 'broker-unavailable', 'takes no such client now', 'It must accept MQTT 3.1.1. Ask the publisher.'],
  [
    /CERT|^UNABLE_TO_/,
    'bad-certificate',
    'has a certificate that cannot be trusted',
    'If it comes from a private authority, name that PEM file in NODE_EXTRA_CA_CERTS. Otherwise tell the publisher.',
  ],
];

/** Only the failure's code is passed on: a library's own message may quote the URL. */
export function connectionError(error: Error | undefined, host: string, wasConnected: boolean): InputError {
  const cause = error && 'code' in error ? String(error.code) : '';
  const [, code, happened, advice] = KINDS.find(([causes]) => causes.test(cause)) ?? [];
  const said = (what?: string) => `The broker ${host} ${what}${/^[A-Z]/.test(cause) ? ` (${cause})` : ''}.`;
  if (code) return new InputError(code, said(happened), advice);
  return wasConnected
    ? new InputError('connection-lost', said('dropped the connection or stopped answering'), 'Reconnecting.')
    : new InputError('not-mqtt', said('did not answer in MQTT'), CHECK_URL);
}

export const subscriptionRefused = (host: string): InputError =>
  new InputError(
    'subscription-refused',
    `The broker ${host} refused a subscription.`,
    "Check the feed's topics, and that its login may read them.",
  );
