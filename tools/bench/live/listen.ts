import { WebSocket } from 'ws';
import type { Defer } from '../harness/report.ts';

/** Connects to a change stream, and passes on each message after `synced`. Gives the messages before it. */
export function listen(defer: Defer, url: string, onMessage: (json: Buffer) => void): Promise<string[]> {
  const socket = new WebSocket(url);
  defer(() => socket.terminate());
  const state: string[] = [];
  return new Promise((resolve, reject) => {
    socket.on('error', reject).on('message', function sync(json) {
      if (JSON.parse(String(json)).kind !== 'synced') return void state.push(String(json));
      socket.off('message', sync).on('message', onMessage);
      resolve(state);
    });
  });
}
