import type { Shapes } from './shapes.ts';

type Alert = Shapes['alert'];

const MAX_LANGUAGES = 20;

/** The tags of a list such as `sv-FI, fi;q=0.8`, in lower case and best first. */
export function languagesIn(list: string): string[] {
  return list
    .toLowerCase()
    .split(',', MAX_LANGUAGES)
    .map((entry) => entry.split(/;\s*q=/))
    .map(([tag = '', weight = '1']) => ({ tag: tag.trim(), weight: Number(weight) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .map(({ tag }) => tag);
}

const baseOf = (tag: string) => tag.split(/[-_]/)[0];

/** Each text is in the first of the languages that has it, in any of its regions, and otherwise stays as it is. */
export function translated(alert: Alert, languages: readonly string[]): Alert {
  // Some feeds add a marked-up twin, such as `en-html`.
  const tagged = alert.translations.map((texts) => ({ ...texts, tag: texts.language?.toLowerCase() ?? '' }));
  const plain = tagged.filter(({ tag }) => tag !== '' && !tag.endsWith('html'));
  const preferred = languages.flatMap((wanted) => [
    ...tagged.filter(({ tag }) => tag !== '' && tag === wanted),
    ...plain.filter(({ tag }) => baseOf(tag) === baseOf(wanted)),
  ]);
  const textOf = (part: 'header' | 'description' | 'url') =>
    preferred.find((texts) => texts[part] !== null)?.[part] ?? alert[part];
  return { ...alert, header: textOf('header'), description: textOf('description'), url: textOf('url') };
}
