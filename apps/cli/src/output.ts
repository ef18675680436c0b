import { once } from 'node:events';

/** Writes a result to standard output, waiting for a slow reader instead of buffering without end. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

// JSON.stringify leaves these as they are, and a terminal acts on them.
const jsonLine = (row: unknown): string =>
  JSON.stringify(row).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

export const printJsonLines = (rows: readonly unknown[]): Promise<void> =>
  print(rows.map((row) => `${jsonLine(row)}\n`).join(''));

/** Text from a feed must not steer the terminal: of the control characters, only line breaks stay. */
export const printable = (text: string): string => text.replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, ' ');

/** A file or a pipe gets the text as it is. */
export async function printCsv(pieces: AsyncIterable<string>): Promise<void> {
  for await (const text of pieces) await print(process.stdout.isTTY ? printable(text) : text);
}
