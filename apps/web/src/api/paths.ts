// `npm run typecheck` and the build make these types from the API's OpenAPI document, with `tsx tools/client.ts`.
import type { Json, paths } from '../../../../dist/client/index.js';

export type { Json, paths };

type NetworkRoot = '/api/v1/networks/{network}/';
export type NetworkPath = keyof paths & `${NetworkRoot}${string}`;

/** As the app writes it: without the network, and with its ids filled in. */
type Written<Path> = Path extends `${NetworkRoot}${infer Rest}`
  ? Rest extends `${infer Start}{${string}}${infer End}`
    ? `${Start}${string}${End}`
    : Rest
  : never;

type Giving<Answer> = {
  [Path in NetworkPath]: paths[Path]['get']['responses'][200]['content'] extends { 'application/json': Answer }
    ? Path
    : never;
}[NetworkPath];

type ParameterOf<Path> = Path extends NetworkPath
  ? keyof NonNullable<paths[Path]['get']['parameters']['query']>
  : never;

/** The paths of a network that give such an answer. */
export type PathOf<Answer> = Written<Giving<Answer>>;

/** What those paths take. A list may be given as one value, and null leaves a parameter out. */
export type QueryOf<Answer> = {
  [Name in ParameterOf<Giving<Answer>>]?: string | number | readonly string[] | null;
};
