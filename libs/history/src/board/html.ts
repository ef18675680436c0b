/** Text that is HTML already. Only `html` makes one, so that whatever else goes into a page is escaped. */
class Markup {
  constructor(readonly text: string) {}
}

export type { Markup };

type Content = Markup | string | number | null | false | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === null || content === false) return '';
  return String(content)
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.map((part, index) => part + render(contents[index] ?? null)).join(''));

export const STYLE = html`<style>
  @page { size: A4; margin: 16mm }
  * { box-sizing: border-box; print-color-adjust: exact }
  body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem; color: #17212b; background: #fff; font: 15px/1.45 system-ui, sans-serif }
  h1 { margin: 0; font-size: 1.8em; overflow-wrap: anywhere }
  h2 { margin: 1.5em 0 .4em; font-size: 1.15em; break-after: avoid }
  p { margin: .35em 0 }
  section { break-inside: avoid }
  .quiet, th, small { color: #55616d }
  .notice { padding: .5em .8em; border-left: 4px solid #b45309; background: #fef6e7 }
  .figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9em, 1fr)); gap: .7em; margin-top: 1.2em }
  .figures div { padding: .7em .9em; border: 1px solid #d5dbe1; border-radius: 6px }
  .figures b { display: block; font-size: 1.7em; white-space: nowrap }
  .better { color: #166534 } .worse { color: #b42318 }
  table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
  th, td { padding: .25em .5em; border-bottom: 1px solid #e3e8ec; text-align: right; font-weight: normal; white-space: nowrap }
  tr > :first-child { width: 34%; padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }
  svg { width: 100%; height: auto } svg text { fill: #55616d; font-size: 12px }
  @media print { body { margin: 0; padding: 0; font-size: 10pt } }
</style>`;
