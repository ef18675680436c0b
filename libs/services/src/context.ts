export interface Context {
  log: { debug(message: string): void; info(message: string): void; warn(message: string): void };
  env: NodeJS.ProcessEnv;
}
