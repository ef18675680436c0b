import { type Alias, Composer, CST, type ErrorCode, isAlias, Lexer, LineCounter, type Node, Parser, visit } from 'yaml';
import { configError } from './mistakes.ts';

const INDENTATION = 'Check that keys of one level line up, and that each has a colon and a space after it.';
const QUOTE = 'Put the value in single quotes.';
const SECOND_DOCUMENT = 'holds a second YAML document. Remove the --- and join the two.';

// The parser's own messages quote the text, which may hold a key.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'is indented with a tab, which YAML forbids. Use spaces.',
  BAD_DQ_ESCAPE: `has a backslash inside double quotes. ${QUOTE}`,
  BAD_SCALAR_START: `has a value that starts with a character that YAML reserves. ${QUOTE}`,
  TAG_RESOLVE_FAILED: `has a value that starts with !, which YAML reads as a tag. ${QUOTE}`,
  BLOCK_AS_IMPLICIT_KEY: `has two keys run together. ${INDENTATION} Quote a value that holds a colon and a space.`,
};

function causeOf(code: ErrorCode, line: string): string {
  if (line.startsWith('```')) return 'has a Markdown code fence. Remove the lines with ```.';
  if (/[{[][^"'{[]*\$\{/.test(line)) return `has a \${VARIABLE} inside { } or [ ]. Put it in quotes.`;
  return CAUSES[code] ?? `is not valid YAML here. ${INDENTATION} Close every quote and bracket.`;
}

export interface Syntax {
  root: unknown;
  lineOf(node: Node): number;
  /** What each alias stands for. */
  targets: Map<Alias, Node>;
}

/** Parses with no type but text and null, so that `007` and `1e5` stay as typed. */
export function parseYaml(file: string, text: string): Syntax {
  const refusal = (line: number, problem: string) => configError(file, [{ line, path: [], problem }]);
  // Text copied from a web page has these, and YAML would take them for part of a key.
  const pasted = text.split('\n').findIndex((line) => /^ *(?:[\w-]+:)?\u00a0/.test(line));
  if (pasted >= 0) throw refusal(pasted + 1, 'has a non-breaking space. Type a plain one.');

  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const lineOf = (node: Node) => lineAt(node.range?.[0] ?? 0);
  const composer = new Composer({ schema: 'failsafe', customTags: ['null'], stringKeys: true, uniqueKeys: false });
  const [document, second] = composer.compose(boundedTokens(text, lineCounter, refusal), true, text.length);
  if (!document) throw new Error('The YAML composer gave no document');

  // What the parser finds after its first error mostly follows from that one.
  const error = document.errors[0] ?? document.warnings[0];
  if (error) {
    const line = lineAt(error.pos[0]);
    throw refusal(line, causeOf(error.code, text.split('\n')[line - 1] ?? ''));
  }
  if (second) throw refusal(lineAt(second.range[0]), SECOND_DOCUMENT);

  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Node(_, node, ancestors) {
      const refuse = (problem: string) => refusal(lineOf(node), problem);
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isAlias(node)) return;
      const target = anchors.get(node.source);
      if (!target) throw refuse(`has a value that starts with *, but no such &anchor above it. ${QUOTE}`);
      if (ancestors.includes(target)) throw refuse('has an alias inside its own anchor. Write the values out.');
      targets.set(node, target);
    },
  });
  return { root: document.contents, lineOf, targets };
}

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
function* boundedTokens(text: string, lineCounter: LineCounter, refusal: Refusal): Generator<CST.Token> {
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
