import { signal } from "@preact/signals";

/** Ticks often enough for ages in minutes. */
export const now = signal(Date.now());

export const isVisible = signal(!document.hidden);

setInterval(() => (now.value = Date.now()), 15_000);

document.addEventListener("visibilitychange", () => {
  now.value = Date.now();
  isVisible.value = !document.hidden;
});

/** In its largest whole unit, as the commands give it. Empty under a minute. */
export function age(since: string): string {
  const minutes = Math.floor((now.value - Date.parse(since)) / 60_000);
  if (minutes < 1) return "";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function timeOf(at: string): string {
  return TIME.format(new Date(at));
}

export function momentOf(at: string): string {
  return MOMENT.format(new Date(at));
}

export function dayOf(at: string): string {
  const day = new Date(at);
  const today = new Date(now.peek());
  if (day.toDateString() === today.toDateString()) return "Today";
  today.setDate(today.getDate() - 1);
  return day.toDateString() === today.toDateString() ? "Yesterday" : DAY.format(day);
}
