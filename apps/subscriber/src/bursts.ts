/**
 * Waking for each message costs more than reading it. This gives an MQTT client's `handleMessage`, which holds up the
 * first message after a lull, so that those behind it gather in the socket and are read together. It never waits
 * while there is more to read.
 */
export function inBursts(gatherMs: number): (packet: unknown, next: () => void) => void {
  let state: 'lull' | 'heard' | 'listening' = 'lull';
  // Between two immediates, the event loop reads whatever has come.
  const watch = () => {
    state = state === 'heard' ? 'listening' : 'lull';
    if (state === 'listening') setImmediate(watch);
  };
  return (_packet, next) => {
    const isFirst = state === 'lull';
    state = 'heard';
    if (!isFirst) return next();
    setTimeout(() => {
      setImmediate(watch);
      next();
    }, gatherMs);
  };
}
