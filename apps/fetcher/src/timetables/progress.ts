import type { TimetableProgress } from '@linepulse/pipeline';
import type { Logger } from '@linepulse/telemetry';
import { Presets, SingleBar } from 'cli-progress';

const LOG_EVERY_MS = 5_000;
const BAR_STEPS = 100;

type Terminal = NodeJS.WritableStream & { isTTY?: boolean };

/** A terminal has one line for a bar. Imports that run beside it log instead. */
const terminalsWithBar = new Set<Terminal>();

/** Shows progress as a bar on a terminal, and otherwise as a log line every few seconds. */
export class ProgressLine {
  #bar: SingleBar | undefined;
  #loggedAtMs = performance.now();

  constructor(
    private readonly log: Logger,
    private readonly terminal: Terminal = process.stderr,
  ) {}

  show(label: string, fraction: number | null): void {
    const done = Math.floor((fraction ?? 0) * BAR_STEPS);
    if (this.#bar) {
      this.#bar.update(done, { label });
    } else if (this.terminal.isTTY && !terminalsWithBar.has(this.terminal)) {
      terminalsWithBar.add(this.terminal);
      // The cursor goes back to the margin, so that a log line replaces the bar and does not trail it.
      const options = { format: '{bar} {label}\r', barsize: 20, clearOnComplete: true, linewrap: true };
      this.#bar = new SingleBar({ ...options, stream: this.terminal }, Presets.shades_classic);
      this.#bar.start(BAR_STEPS, done, { label });
    } else if (performance.now() - this.#loggedAtMs >= LOG_EVERY_MS) {
      this.#loggedAtMs = performance.now();
      this.log.info(label);
    }
  }

  close(): void {
    if (!this.#bar) return;
    this.#bar.stop();
    this.#bar = undefined;
    terminalsWithBar.delete(this.terminal);
  }
}

/** Shows the import of a timetable. */
export class ProgressDisplay {
  latest: TimetableProgress | null = null;
  readonly #line: ProgressLine;

  constructor(
    private readonly title: string,
    log: Logger,
    terminal?: Terminal,
  ) {
    this.#line = new ProgressLine(log, terminal);
  }

  show({ step, fraction }: TimetableProgress): void {
    this.latest = { step, fraction };
    this.#line.show(`${this.title}: ${step}${fraction === null ? '' : `, ${Math.floor(fraction * 100)} %`}`, fraction);
  }

  close(): void {
    this.#line.close();
  }
}
