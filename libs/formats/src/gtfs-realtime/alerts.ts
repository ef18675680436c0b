import { createHash } from 'node:crypto';
import { getOrCreate } from '@linepulse/base';
import { type Alert, type AlertSelector, parseStartDate } from '@linepulse/model';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { checkedId, instant, sent } from './decode/messages.ts';
import { canonicalStartTime } from './trips/identify.ts';
import { countBy } from './trips/trip-list.ts';

const { Cause, Effect, SeverityLevel } = bindings.transit_realtime.Alert;

const filled = (translated: Rt.ITranslatedString | null | undefined) =>
  (translated?.translation ?? []).filter(({ text }) => text.trim() !== '');

const cleaned = (text: string): string => text.replaceAll('\0', '').trim();

/** English, else the text with no language, else the first. Some feeds add a marked-up twin, such as `en-html`. */
function textOf(translated: Rt.ITranslatedString | null | undefined): string | null {
  const translations = filled(translated);
  const plain = translations.filter(({ language }) => !language?.endsWith('html'));
  const chosen =
    plain.find(({ language }) => /^en\b/i.test(language ?? '')) ??
    plain.find(({ language }) => !language) ??
    plain[0] ??
    translations[0];
  return chosen ? cleaned(chosen.text) : null;
}

/** Any other scheme could run a script when the link is followed. */
const webAddress = (url: string | null): string | null => (url !== null && /^https?:\/\//i.test(url) ? url : null);

function translationsOf({ headerText, descriptionText, url }: Rt.IAlert): Alert['translations'] {
  const byLanguage = new Map<string, Alert['translations'][number]>();
  for (const [part, translated] of [
    ['header', headerText],
    ['description', descriptionText],
    ['url', url],
  ] as const) {
    for (const { language: tag, text } of filled(translated)) {
      const language = cleaned(tag ?? '');
      const blank = () => ({ language: language || null, header: null, description: null, url: null });
      getOrCreate(byLanguage, language.toLowerCase(), blank)[part] ??=
        part === 'url' ? webAddress(cleaned(text)) : cleaned(text);
    }
  }
  return [...byLanguage.values()];
}

const nameIn = (names: Record<number, string>, value: number | null): string | null =>
  value === null ? null : (names[value] ?? null);

function selectorOf(selector: Rt.IEntitySelector): AlertSelector {
  return {
    agency: checkedId(sent(selector, 'agencyId')),
    line: checkedId(sent(selector, 'routeId')) ?? checkedId(sent(selector.trip, 'routeId')),
    routeType: sent(selector, 'routeType'),
    direction: sent(selector, 'directionId') ?? sent(selector.trip, 'directionId'),
    tripId: checkedId(sent(selector.trip, 'tripId')),
    serviceDate: parseStartDate(sent(selector.trip, 'startDate')),
    startTime: canonicalStartTime(checkedId(sent(selector.trip, 'startTime'))),
    stop: checkedId(sent(selector, 'stopId')),
  };
}

/** When to show the alert. The two newer fields override `active_period`, which could mean either. */
const periodsOf = ({ communicationPeriod, impactPeriod, activePeriod }: Rt.IAlert): Rt.ITimeRange[] =>
  [communicationPeriod, impactPeriod, activePeriod].find((periods) => periods?.length) ?? [];

export function readAlert(message: Rt.IAlert, entityId: string): Alert {
  return {
    key: entityId,
    header: textOf(message.headerText),
    description: textOf(message.descriptionText),
    url: webAddress(textOf(message.url)),
    cause: nameIn(Cause, sent(message, 'cause')),
    effect: nameIn(Effect, sent(message, 'effect')),
    severity: nameIn(SeverityLevel, sent(message, 'severityLevel')),
    activePeriods: periodsOf(message).map((period) => ({
      start: instant(sent(period, 'start')),
      end: instant(sent(period, 'end')),
    })),
    selectors: (message.informedEntity ?? []).map(selectorOf),
    translations: translationsOf(message),
  };
}

/** An alert keeps its key when a translation is added. */
const contentDigest = ({ key: _, translations: __, ...content }: Alert): string =>
  createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 16);

/** Keys alerts by their content where their entity ids do not tell them apart. */
export function keyAlerts(alerts: Alert[]): Alert[] {
  const uses = countBy(alerts, ({ key }) => key);
  return alerts.map((alert) =>
    alert.key && uses.get(alert.key) === 1 ? alert : { ...alert, key: contentDigest(alert) },
  );
}
