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
    const text = (rest + chunk).replace(/\r\n?/g, '\n');
    if ((text.includes('\n') ? text.indexOf('\n') : text.length) > TIMETABLE_LIMITS.rowLength) {
      throw tooLarge(`A row of ${file}`, TIMETABLE_LIMITS.rowLength, 'characters');
    }
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    yield text.slice(0, end);
  }
  yield `${rest}\n`;
}

/** Parses whole lines as they come. A stray quote in a name never takes the following rows with it. */
export class CsvRows {
  readonly #paddingBeforeQuote: RegExp;
  #unfinished = '';

  constructor(
    private readonly delimiter: string,
    private readonly onRow: (cells: string[]) => void,
  ) {
    this.#paddingBeforeQuote = new RegExp(`(^|[${delimiter}]) +(?="(?!"[^${delimiter}\\n]))`, 'gm');
  }

  write(lines: string): void {
    const unpadded = lines.includes(' "') ? lines.replace(this.#paddingBeforeQuote, '$1') : lines;
    this.#unfinished = this.#parse(this.#unfinished + unpadded, true);
  }

  end(): void {
    this.#parse(this.#unfinished, false);
  }

  /** Returns the text from a quoted value that lines yet to come may close. */
  #parse(lines: string, moreToCome: boolean): string {
    let rest = lines;
    for (let fault = this.#parseToFault(rest); fault; fault = this.#parseToFault(rest)) {
      rest = rest.slice(fault.rowStart);
      if (fault.stillOpen && moreToCome && rest.length < TIMETABLE_LIMITS.rowLength) return rest;
      const lineEnd = rest.indexOf('\n');
      this.onRow(this.#parseAlone(rest.slice(0, lineEnd)));
      rest = rest.slice(lineEnd + 1);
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
        rowStart = meta.cursor;
        this.onRow(data);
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
