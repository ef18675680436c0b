import { type Alias, Composer, type ErrorCode, isAlias, LineCounter, type Node, visit } from 'yaml';
import { configError } from './mistakes.ts';
import { boundedTokens } from './tokens.ts';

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
