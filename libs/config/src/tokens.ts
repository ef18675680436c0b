import { CST, Lexer, type LineCounter, Parser } from 'yaml';

/** About 50,000 lines of keys and values. */
const MAX_TOKENS = 200_000;
const MAX_DEPTH = 20;
/** Besides the collections, the parser's stack holds the document and the value at hand. */
const MAX_STACK = MAX_DEPTH + 2;

type Refusal = (line: number, problem: string) => Error;

function lexemesOf(text: string, refusal: Refusal): string[] {
  const lexemes: string[] = [];
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    lexemes.push(lexeme);
    if (lexeme === CST.SCALAR || lexeme.startsWith(' ') || ++count <= MAX_TOKENS) continue;
    const limit = MAX_TOKENS.toLocaleString('en');
    throw refusal(1, `has more than ${limit} keys, values, marks and line breaks. Check that it is the config file.`);
  }
  return lexemes;
}

/** The library's parser, stopped at a limit or a stray token: left alone, it spends seconds on a megabyte of brackets. */
export function* boundedTokens(text: string, lineCounter: LineCounter, refusal: Refusal): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const lexeme of lexemesOf(text, refusal)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    if (parser.stack.length > MAX_STACK) {
      throw refusal(lineCounter.linePos(parser.offset).line, `is nested more than ${MAX_DEPTH} levels deep.`);
    }
  }
  yield* parser.end();
}
