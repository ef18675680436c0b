import { checkAccess } from '@linepulse/tools/web/checks/access';
import { checkFigures } from '@linepulse/tools/web/checks/figures';
import { checkLive } from '@linepulse/tools/web/checks/live';
import { checkQuestions } from '@linepulse/tools/web/checks/questions';
import { PATIENTLY, Site } from '@linepulse/tools/web/checks/site';
import { checkStates } from '@linepulse/tools/web/checks/states';
import { checkViews } from '@linepulse/tools/web/checks/views';
import { beforeAll, describe, vi } from 'vitest';

describe('the web app, in Chromium, on the real pipeline', () => {
  const site = new Site();

  checkLive(site);

  describe('once the city stands still', () => {
    beforeAll(async () => {
      await site.page.goto('about:blank');
      const hasHeadways = async () =>
        (await site.api('headways?by=line')).data.some(({ count }: { count: number }) => count > 0);
      await vi.waitUntil(hasHeadways, { timeout: 100_000, interval: 500 });
      site.cities.halt();
      // Two answers in a row are the same once the last snapshots have gone through.
      let before = '';
      const hasSettled = async () => {
        const answers = await Promise.all(['punctuality?stops=all', 'windows?step=all', 'areas'].map(site.api));
        const isSame = before === JSON.stringify(answers);
        before = JSON.stringify(answers);
        return isSame;
      };
      await Promise.all([site.cities.imported, vi.waitUntil(hasSettled, { ...PATIENTLY, interval: 3_000 })]);
    });

    checkFigures(site);
    checkViews(site);
    checkQuestions(site);
    checkAccess(site);
    checkStates(site);
  });
});
