// Tells aboard's own words from the user's in a transcript. A harness records both as the user's prompt.

export interface Passage {
  isFromAboard: boolean;
  text: string;
}

/** Nobody else's text can hold these tags: aboard escapes them in every message and prompt that it hands over. */
const ENVELOPE = /<aboard-(messages|message|notice) [^>]*>.*?<\/aboard-\1>/gs;
/** What aboard or a harness puts before a wake. Then the whole entry is about that wake. */
const WAKE = /^\s*(From aboard, not typed by your user:|Stop hook |<(task-notification|system-reminder|hook_prompt|aboard-messages?)\b)/;

export function passagesOf(prompt: string): Passage[] {
  const envelopes = [...prompt.matchAll(ENVELOPE)];
  if (envelopes.length > 0 && WAKE.test(prompt)) return [{ isFromAboard: true, text: prompt }];
  const passages: Passage[] = [];
  let start = 0;
  for (const { 0: envelope, index } of envelopes) {
    passages.push({ isFromAboard: false, text: prompt.slice(start, index).trim() }, { isFromAboard: true, text: envelope });
    start = index + envelope.length;
  }
  passages.push({ isFromAboard: false, text: start === 0 ? prompt : prompt.slice(start).trim() });
  return passages.filter(({ text }) => text !== "");
}
