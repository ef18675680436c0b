/** The page's own font, which MapLibre draws from when a style names no glyph server. */
export const FONT = 'Inter Variable';

const light = {
  water: '#d3e3ee',
  ground: '#e9ecef',
  land: '#f9f8f5',
  boundary: '#e2e0d9',
  text: '#2b323c',
  label: '#5a6371',
  halo: '#ffffff',
  stop: '#ffffff',
  stopEdge: '#6b7482',
  routeTint: '#a9b3c0',
  /** How much of the basemap is hidden under the colour of the land. */
  veil: 0,
};

export type Palette = typeof light;

const dark: Palette = {
  water: '#0b1520',
  ground: '#10151b',
  land: '#1c222a',
  boundary: '#2b333e',
  text: '#e9edf2',
  label: '#a9b3c0',
  halo: '#151a21',
  stop: '#1c222a',
  stopEdge: '#9da8b6',
  routeTint: '#c3ccd7',
  veil: 0.86,
};

export const PALETTES = { light, dark };
