/** Smaller buffers are soon collected, and may share their memory. */
const LARGE_BYTES = 128 * 1024;

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees a large buffer, and leaves it empty. Nothing may use its memory any more, through it or another view. V8 collects
 * the whole heap whenever 64 MB of buffers have piled up, which for a national feed would be after every other poll.
 * Without this, the `national` benchmark costs 1.15 times as much.
 */
export function release({ buffer, length }: Uint8Array): void {
  if (length >= LARGE_BYTES && buffer instanceof ArrayBuffer) nowhere.postMessage(null, [buffer]);
}
