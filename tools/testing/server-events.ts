/** The data of each server-sent event at a URL, from after `lastEventId`. */
export async function* serverEvents(url: string | URL, lastEventId: string | undefined, signal: AbortSignal) {
  const { body } = await fetch(url, { signal, headers: lastEventId ? { 'last-event-id': lastEventId } : {} });
  let rest = '';
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data: ')) yield line.slice('data: '.length);
  }
}
