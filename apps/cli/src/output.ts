import { once } from 'node:events';

/** Writes a result to standard output, waiting for a slow reader instead of buffering without end. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export const printJsonLines = (rows: readonly unknown[]): Promise<void> =>
  print(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

/** Text from a feed must not steer the terminal: of the control characters, only line breaks stay. */
export const printable = (text: string): string => text.replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, ' ');
