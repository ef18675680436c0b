import { randomBytes } from 'node:crypto';
import type { InputError } from '@linepulse/base';
import type { MqttFeed } from '@linepulse/config';
import { connect, ErrorWithSubackPacket, type MqttClient } from 'mqtt';
import { Bursts } from './bursts.ts';
import { connectionError, subscriptionRefused } from './errors.ts';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';

/** A broker that answers no ping is given up after one and a half times this. */
const KEEPALIVE_SECONDS = 10;
const CONNECT_TIMEOUT_MS = 10_000;
const MAX_RETRY_MS = 30_000;
const MAX_SILENCE_MS = 300_000;
/** Only a connection that lasted this long ends a backoff, or one that is always dropped would be retried in haste. */
const SOUND_AFTER_MS = 30_000;
/** So many short connections in a row may be bad luck. After that, the broker is taken to be turning us away. */
const FORGIVEN_DROPS = 3;
/** The broker is there, and has said no. */
const REFUSALS = ['unauthorized', 'broker-unavailable', 'subscription-refused', 'bad-certificate'];

export interface Listener {
  onMessage(topic: string, payload: Buffer): void;
  onSubscribed(topics: readonly string[]): void;
  onFailure(error: InputError): void;
  onSilence(): void;
}

/** One connection to a feed's broker, kept up for as long as there are topics to listen to. */
export class Connection {
  readonly #host: string;
  #topics: readonly string[] = [];
  #client: MqttClient | undefined;
  #bursts: Bursts | undefined;
  #closing: Promise<unknown> = Promise.resolve();
  /** The next attempt, or the next check for silence. */
  #timer: NodeJS.Timeout | undefined;
  #hasHeard = false;
  #retryMs: number;
  #drops = 0;
  #silenceMs: number;

  constructor(
    private readonly feed: MqttFeed,
    private readonly settings: Settings,
    private readonly listener: Listener,
  ) {
    this.#host = new URL(feed.url).host;
    this.#retryMs = settings.firstRetryMs;
    this.#silenceMs = settings.firstSilenceMs;
  }

  /** With no topics, it disconnects. */
  listenTo(topics: readonly string[]): void {
    const before = this.#topics;
    this.#topics = topics;
    if (topics.length === 0) this.#close();
    else if (before.length === 0) this.#open();
    else if (this.#client?.connected) {
      const added = topics.filter((topic) => !before.includes(topic));
      const removed = before.filter((topic) => !topics.includes(topic));
      if (added.length > 0) this.#subscribe(this.#client, added);
      if (removed.length > 0) this.#client.unsubscribe(removed);
    }
  }

  /** Disconnects, once the listener has had all that has come so far. */
  async close(): Promise<void> {
    this.listenTo([]);
    await this.#closing;
  }

  #open(): void {
    const client = connect(this.feed.url, {
      clientId: `linepulse${randomBytes(7).toString('hex')}`,
      username: this.feed.username ?? undefined,
      password: this.feed.password ?? undefined,
      keepalive: KEEPALIVE_SECONDS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      reconnectPeriod: 0,
      // Its debug log would print the password.
      log: () => {},
    });
    this.#client = client;
    this.#bursts = new Bursts(this.settings.gatherMs);
    client.handleMessage = this.#bursts.handle;
    let connectedAtMs: number | undefined;
    const lose = (error?: Error) => {
      if (connectedAtMs !== undefined && performance.now() - connectedAtMs > SOUND_AFTER_MS) {
        this.#retryMs = this.settings.firstRetryMs;
        this.#drops = 0;
      }
      this.#fail(client, connectionError(error, this.#host, connectedAtMs !== undefined));
    };
    client.on('error', lose).on('close', lose);
    client.on('message', (topic, payload) => {
      this.#hasHeard = true;
      this.listener.onMessage(topic, payload);
    });
    client.on('connect', () => {
      connectedAtMs = performance.now();
      this.#subscribe(client, [...this.#topics]);
      this.#watchForSilence();
    });
  }

  #subscribe(client: MqttClient, topics: string[]): void {
    client.subscribe(topics, (error) => {
      if (!error) this.listener.onSubscribed(topics);
      else if (error instanceof ErrorWithSubackPacket && error.packet)
        this.#fail(client, subscriptionRefused(this.#host));
    });
  }

  #fail(client: MqttClient, error: InputError): void {
    if (client !== this.#client) return;
    this.#close();
    this.#timer = setTimeout(() => this.#open(), this.#waitMsAfter(error) * (0.8 + 0.4 * Math.random()));
    this.listener.onFailure(error);
  }

  /** MQTT keeps nothing for a client that is away, so every moment of waiting loses data. */
  #waitMsAfter({ code }: InputError): number {
    if (REFUSALS.includes(code) || (code === 'connection-lost' && ++this.#drops > FORGIVEN_DROPS)) {
      const waitMs = this.#retryMs;
      this.#retryMs = Math.min(2 * waitMs, MAX_RETRY_MS);
      return waitMs;
    }
    return this.settings.reconnectMs;
  }

  /** A broker can answer pings and yet have lost the subscription. At night a topic is simply quiet. */
  #watchForSilence(): void {
    this.#hasHeard = false;
    this.#timer = setTimeout(() => {
      this.#silenceMs = this.#hasHeard ? this.settings.firstSilenceMs : Math.min(2 * this.#silenceMs, MAX_SILENCE_MS);
      if (this.#hasHeard) return this.#watchForSilence();
      this.listener.onSilence();
      this.#close();
      this.#open();
    }, this.#silenceMs);
  }

  #close(): void {
    const client = this.#client;
    this.#client = undefined;
    clearTimeout(this.#timer);
    if (!client) return;
    client.removeAllListeners('connect');
    this.#closing = Promise.resolve(this.#bursts?.finish()).then(() => client.end(true));
  }
}

/** Whether a feed's broker sends a message within some seconds of subscribing. Throws if it cannot be subscribed to. */
export async function hearOnce(feed: MqttFeed, waitSeconds: number): Promise<boolean> {
  let connection: Connection | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const settings = { ...DEFAULT_SETTINGS, firstSilenceMs: waitSeconds * 1000 };
      connection = new Connection(feed, settings, {
        onMessage: () => resolve(true),
        onSubscribed() {},
        onFailure: reject,
        onSilence: () => resolve(false),
      });
      connection.listenTo(feed.topics);
    });
  } finally {
    await connection?.close();
  }
}
