import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These start whole installations or a browser. */
const SLOW = /\/(tools\/(chaos|docs|release)|apps\/cli|libs\/services)\/|browser\.test\.ts$/;

/** Vitest at first takes short files for quick ones, so a run would end with one worker alone on a slow one. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
