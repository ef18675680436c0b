import { getOrCreate } from '@linepulse/base';
import type { Outlined, Polygon } from './polygons.ts';

export interface Described {
  id?: unknown;
  properties?: Record<string, unknown> | null | undefined;
  polygons: Polygon[];
}

// Best first, and matched against property names in lower case without punctuation.
const ID_PROPERTIES = [/^id$/, /^(area|district|zone|geo)id\d*$/, /^(code|tunnus|ref)$/];
const SERIAL_PROPERTIES = [/^(objectid|fid|gid|ogcfid|cartodbid)$/];
const NAME_PROPERTIES = [
  /^name$/,
  /^(nom|nombre|nome|naam|namn|navn|nimi|nazwa|nazev|title|label)$/,
  /^(name|nom|nimi)|(name|naam|namn|nm)\d*$/,
  /^(neighbou?rhood|district|ward|borough|zone|bezirk|stadtteil|quartier|barrio)$/,
];

function textOf(value: unknown): string | null {
  const text =
    typeof value === 'string' || typeof value === 'number'
      ? String(value)
          .normalize()
          .replace(/\p{Cc}+/gu, ' ')
          .trim()
      : '';
  return text === '' ? null : text;
}

function propertyOf({ properties }: Described, spellings: RegExp[]): string | null {
  const given = Object.entries(properties ?? {}).map(([key, value]) => ({
    key: key.toLowerCase().replace(/[^a-z\d]/g, ''),
    text: textOf(value),
  }));
  const fitting = spellings.flatMap((spelling) => given.filter(({ key, text }) => text && spelling.test(key)));
  return fitting[0]?.text ?? null;
}

/**
 * Gives each area an id of its own, and a name. Features that agree in both are parts of one area; those that only
 * share an id are told apart by a number.
 */
export function nameAreas(features: readonly Described[]): Outlined[] {
  const areas = new Map<string, Outlined>();
  for (const [index, feature] of features.entries()) {
    const name = propertyOf(feature, NAME_PROPERTIES);
    const given = propertyOf(feature, ID_PROPERTIES) ?? textOf(feature.id) ?? propertyOf(feature, SERIAL_PROPERTIES);
    const id = given ?? name ?? `area-${index + 1}`;
    const area = getOrCreate(areas, JSON.stringify([id, name]), () => ({ id, name: name ?? id, polygons: [] }));
    for (const polygon of feature.polygons) area.polygons.push(polygon);
  }

  const taken = new Set([...areas.values()].map(({ id }) => id));
  const lastNumbers = new Map<string, number>();
  return [...areas.values()].map((area) => {
    let number = (lastNumbers.get(area.id) ?? 0) + 1;
    while (number > 1 && taken.has(`${area.id}-${number}`)) number++;
    lastNumbers.set(area.id, number);
    return number === 1 ? area : { ...area, id: `${area.id}-${number}` };
  });
}
