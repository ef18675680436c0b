import { at, type Random } from '@linepulse/base';
import { shuffled } from '../chance.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const STEMS = words(`
  Alder Amber Apple Ash Aspen Barley Beacon Bell Birch Bramble Briar Candle Cedar Cherry Clover Copper Crane Dove
  Elder Elm Ember Falcon Fern Finch Flax Fox Garnet Hazel Heather Heron Holly Honey Ivy Juniper Kestrel Lantern Lark
  Laurel Linden Maple Marl Mill Myrtle Oak Otter Pear Pine Plover Poplar Quill Raven Reed Robin Rose Rowan Saffron
  Sage Silver Sorrel Swan Tansy Teal Thistle Walnut Willow Wren Yarrow`);
const STREET_ENDINGS = words(`
  Street Road Lane Square Park Gardens Cross Green Avenue Row Market Hill Gate Place Walk Terrace Corner Court
  Library School Common Yard`);
const DISTRICT_ENDINGS = words('field wick mere stead holm gate worth dale haven bury croft moor');

function namer(random: Random, join: (stem: string, ending: string) => string, endings: string[]): () => string {
  const names = shuffled(
    random,
    STEMS.flatMap((stem) => endings.map((ending) => join(stem, ending))),
  );
  let given = 0;
  return () => {
    const round = Math.floor(given / names.length);
    const name = at(names, given++ % names.length);
    return round === 0 ? name : `${name} ${round + 1}`;
  };
}

/** Each call of the result gives a name that it has not given before. */
export const stationNamer = (random: Random) => namer(random, (stem, ending) => `${stem} ${ending}`, STREET_ENDINGS);

export const districtNamer = (random: Random) => namer(random, (stem, ending) => stem + ending, DISTRICT_ENDINGS);
