import type { StreamMessage } from '@linepulse/api/answers';
import { networkUrl } from '../api/client.ts';
import { PacedQueue } from './paced-queue.ts';
import SocketWorker from './socket.worker.ts?worker';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8_000;
/** The server sends something every 15 s, so a longer silence is a connection that died unannounced. */
const SILENCE_MS = 25_000;

interface Listener {
  onMessage(message: StreamMessage): void;
  onLost(): void;
}

/** Follows a network's change stream, and resumes it whenever it is cut. Returns a way to stop. */
export function followChanges(network: string, listener: Listener): () => void {
  let cursor: string | undefined;
  let socket: Worker;
  let retryMs = FIRST_RETRY_MS;
  let timer: number;
  const unread = new PacedQueue((json: string) => {
    const message: StreamMessage = JSON.parse(json);
    ({ cursor } = message);
    if (message.kind === 'synced') retryMs = FIRST_RETRY_MS;
    listener.onMessage(message);
  });

  function connect() {
    socket = new SocketWorker();
    socket.postMessage(location.origin.replace(/^http/, 'ws') + networkUrl(network, 'changes', { every: 1, cursor }));
    socket.onerror = reconnect;
    socket.onmessage = ({ data: batch }: MessageEvent<string[] | null>) => {
      watchForSilence();
      if (batch) unread.push(batch);
      else reconnect();
    };
    watchForSilence();
  }

  function watchForSilence() {
    clearTimeout(timer);
    timer = window.setTimeout(reconnect, SILENCE_MS);
  }

  function disconnect() {
    clearTimeout(timer);
    socket.onerror = socket.onmessage = null;
    socket.terminate();
    unread.flush();
  }

  function reconnect() {
    disconnect();
    listener.onLost();
    timer = window.setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }

  connect();
  return disconnect;
}
