/** What a server said about a body, to be sent back so that it can answer "not modified". */
export interface Validators {
  etag: string | null;
  lastModified: string | null;
}

export interface HttpRequest {
  url: string;
  /** Sent to the URL's own origin and to no other. They win over the headers that Linepulse would send. */
  headers?: Record<string, string>;
  /** By default, GTFS-Realtime: protobuf before JSON. */
  accept?: string;
  validators?: Validators | null;
  /** One deadline for everything, from the name lookup to the last byte unpacked. 15 s by default. */
  timeoutSeconds?: number;
  /** Holds for the bytes on the wire and again for the unpacked ones. */
  maxBytes: number;
  /** Gives up with the signal's own reason. */
  signal?: AbortSignal;
}

export type HttpResult<Content> =
  | { modified: false; maxAgeSeconds: number | null }
  | ({ modified: true; maxAgeSeconds: number | null; validators: Validators } & Content);

export interface Body {
  bytes: Buffer;
  /** The same body as the server gzipped it, if it did. */
  gzipped: Buffer | null;
}
