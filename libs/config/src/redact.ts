import type { Config, Source } from './config.ts';
import { secretsOfConfig, secretsOfSources } from './secrets.ts';
import { MASK } from './url-keys.ts';

/** One or two characters guard nothing, and stand in every text. */
const MIN_SECRET_LENGTH = 3;

const HTML_NAMES = new Map(Object.entries({ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }));
const WORD_START = String.raw`(?<=^|[^a-z\d]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})`;
const WORD_END = String.raw`(?![a-z\d])`;

/** Matches a character as it is, percent-encoded once or twice, or escaped for HTML or JSON. */
function anySpelling(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const units = character.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const spellings = [
    Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'),
    `&#0*${code};|&#x0*${code.toString(16)};`,
    HTML_NAMES.has(character) && `&${HTML_NAMES.get(character)};`,
    character === ' ' && '\\+',
    units.map((unit) => `\\${unit}`).join(''),
    '"/\\'.includes(character) && `\\\\{1,3}${units.join('')}`,
    units.join(''),
  ];
  return `(?:${spellings.filter(Boolean).join('|')})`;
}

const anyForm = (text: string) => [...text].map(anySpelling).join('');

/** A short word or number is a secret only on its own: the password `art` leaves `start` alone. */
const secretPattern = (secret: string) =>
  /^([a-z]{1,7}|\d{1,7})$/i.test(secret) ? WORD_START + secret + WORD_END : anyForm(secret);

/** Gives a function that removes from any text the secrets of a config, or of a few sources. */
export function redactorFor(subject: Config | readonly Source[]): (text: string) => string {
  const { values, parameters } = 'networks' in subject ? secretsOfConfig(subject) : secretsOfSources(subject);
  // Longest first, so that a secret that contains another goes whole.
  const secrets = [...new Set(values)]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  const names = [...new Set(parameters)].map(anyForm);
  const secret = new RegExp(secrets.map(secretPattern).join('|') || '(?!)', 'gi');
  const parameter = new RegExp(
    `((?:[?&]|&amp;|\\\\u0026)(?:${names.join('|') || '(?!)'})=)[\\w%+-]+(?:[.,/][\\w%+-]+)*`,
    'gi',
  );
  return (text) => text.replace(secret, MASK).replace(parameter, `$1${MASK}`);
}
