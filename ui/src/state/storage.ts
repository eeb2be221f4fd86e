// What this browser keeps: preferences between visits, and the reader's place for as long as a tab is open.
import { signal } from "@preact/signals";

/** Gives `undefined` if the value is missing or cannot be read. */
export function readJson(storage: Storage, name: string): unknown {
  try {
    return JSON.parse(storage.getItem(name) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** A `value` of `undefined` removes the entry. */
export function writeJson(storage: Storage, name: string, value: unknown): void {
  try {
    if (value === undefined) storage.removeItem(name);
    else storage.setItem(name, JSON.stringify(value));
  } catch {
    // The storage is full. The page goes on with what it has in memory.
  }
}

interface Preference<T> {
  readonly value: T;
  set(value: T): void;
}

function preference<T>(name: string, initial: T): Preference<T> {
  const current = signal((readJson(localStorage, name) as T | undefined) ?? initial);
  return {
    get value() {
      return current.value;
    },
    set(value) {
      current.value = value;
      writeJson(localStorage, name, value);
    },
  };
}

export const theme = preference<"system" | "light" | "dark">("theme", "system");
export const wantsNotifications = preference("notifications", false);
export const wantsSquash = preference("squash", false);
