import 'ws';

declare module 'ws' {
  /** Exported by the library, and missing from its types. */
  export const Sender: {
    frame(data: Buffer, options: { fin: boolean; opcode: number; mask: boolean; readOnly: boolean }): Buffer[];
  };
}
