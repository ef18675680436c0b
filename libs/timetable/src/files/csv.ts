import Papa from 'papaparse';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';

/** Papa Parse picks the delimiter. */
export function parseHeaderLine(line: string): { cells: string[]; delimiter: string } {
  const { data, meta } = Papa.parse<string[]>(line, { delimitersToGuess: [',', ';', '\t', '|'] });
  return { cells: data[0] ?? [], delimiter: meta.delimiter };
}

/** Cuts text after its last whole line, with every kind of line ending as `\n`. */
export async function* wholeLines(chunks: AsyncIterable<string>, file: string): AsyncIterable<string> {
  let rest = '';
  for await (const chunk of chunks) {
    // A chunk may end between the two halves of a line ending.
    const text = (rest + chunk).replace(/\r\n|\r(?!$)/g, '\n');
    if ((text.includes('\n') ? text.indexOf('\n') : text.length) > TIMETABLE_LIMITS.rowLength) {
      throw tooLarge(`A row of ${file}`, TIMETABLE_LIMITS.rowLength, 'characters');
    }
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    yield text.slice(0, end);
  }
  yield `${rest.replace('\r', '')}\n`;
}

export function countLines(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let end = text.indexOf('\n', from); end >= 0 && end < to; end = text.indexOf('\n', end + 1)) count++;
  return count;
}

/** Parses whole lines as they come. A stray quote in a name never takes the following rows with it. */
export class CsvRows {
  readonly #paddingBeforeQuote: RegExp;
  #unfinished = '';

  constructor(
    private readonly delimiter: string,
    private line: number,
    private readonly onRow: (cells: string[], line: number) => void,
  ) {
    this.#paddingBeforeQuote = new RegExp(`(^|[${delimiter}]) +(?="(?!"[^${delimiter}\\n]))`, 'gm');
  }

  write(lines: string): void {
    // Fixed-width exports pad with NUL, and files that were joined have byte order marks inside.
    const text = lines.replace(/[\0\ufeff]/g, '');
    const unpadded = text.includes(' "') ? text.replace(this.#paddingBeforeQuote, '$1') : text;
    this.#unfinished = this.#parse(this.#unfinished + unpadded, true);
  }

  end(): void {
    this.#parse(this.#unfinished, false);
  }

  /** Returns the text from a quoted value that lines yet to come may close. */
  #parse(lines: string, moreToCome: boolean): string {
    let rest = lines;
    // Papa Parse searches to the end for a lost quote. After a fault it gets one line, and then twice as much each time.
    let span = lines.length;
    while (rest) {
      const end = rest.indexOf('\n', span) + 1 || rest.length;
      const isAll = end === rest.length;
      const fault = this.#parseToFault(rest.slice(0, end));
      rest = rest.slice(fault?.rowStart ?? end);
      span = 2 * (end - (fault?.rowStart ?? 0));
      if (!fault) continue;
      const mayClose = fault.stillOpen && end - fault.rowStart < TIMETABLE_LIMITS.rowLength;
      if (mayClose && !isAll) continue;
      if (mayClose && moreToCome) return rest;
      const lineEnd = rest.indexOf('\n');
      this.onRow(this.#parseAlone(rest.slice(0, lineEnd)), this.line++);
      rest = rest.slice(lineEnd + 1);
      span = 0;
    }
    return '';
  }

  #parseToFault(lines: string): { rowStart: number; stillOpen: boolean } | null {
    let rowStart = 0;
    let fault = null;
    Papa.parse<string[]>(lines, {
      delimiter: this.delimiter,
      newline: '\n',
      step: ({ data, errors, meta }, parser) => {
        if (errors[0]) {
          fault = { rowStart, stillOpen: errors[0].code === 'MissingQuotes' };
          return parser.abort();
        }
        this.onRow(data, this.line);
        this.line += countLines(lines, rowStart, meta.cursor);
        rowStart = meta.cursor;
      },
    });
    return fault;
  }

  /** Where the line's quotes do not close, they are plain text. */
  #parseAlone(line: string): string[] {
    const { data, errors } = Papa.parse<string[]>(line, { delimiter: this.delimiter, newline: '\n' });
    return errors.some(({ code }) => code === 'MissingQuotes') ? line.split(this.delimiter) : (data[0] ?? []);
  }
}
