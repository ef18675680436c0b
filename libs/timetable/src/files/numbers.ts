const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const WHOLE = /^\+?(\d+)(?:[.,]0+)?$/;
const GROUPED = /^[1-9]\d{0,2}(?:[\s,.'’]\d{3})+$/;
const ONE_OR_A_THOUSAND = /^[1-9]\d{0,2}[.,]000$/;

const FLAGS = new Map([
  ['1', true],
  ['0', false],
  ['true', true],
  ['false', false],
  ['yes', true],
  ['no', false],
]);

/** For coordinates, which never reach a thousand, so a comma in one is a decimal comma. */
export function parseDecimal(text: string): number | null {
  const plain = text.replace(',', '.').replace('−', '-');
  return DECIMAL.test(plain) ? Number(plain) : null;
}

/** Zero or more, and within the 32 bits that GTFS-Realtime has for a stop sequence. */
export function parseInteger(text: string): number | null {
  const value = Number(/^\d+$/.test(text) ? text : digitsOf(text));
  return value === value >>> 0 ? value : null;
}

function digitsOf(text: string): string | undefined {
  if (ONE_OR_A_THOUSAND.test(text)) return undefined;
  return GROUPED.test(text) ? text.replace(/\D/g, '') : WHOLE.exec(text)?.[1];
}

export const parseFlag = (text: string): boolean | null =>
  FLAGS.get(text.toLowerCase()) ?? FLAGS.get(String(parseDecimal(text))) ?? null;
