declare module 'vt-pbf' {
  export function fromGeojsonVt(layers: Record<string, { features: object[] }>, options: { version: 2 }): Uint8Array;
}
