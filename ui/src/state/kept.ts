// What this browser keeps between visits: preferences and drafts.
import { type Signal, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { handle } from "./account";

export interface Kept<T> {
  readonly value: T;
  /** With nothing, it is forgotten. */
  set(value?: T): void;
}

export function kept<T>(name: string, initial: () => T): Kept<T> {
  const stored = localStorage.getItem(name);
  const current: Signal<T> = signal(stored === null ? initial() : (JSON.parse(stored) as T));
  return {
    get value() {
      return current.value;
    },
    set(value) {
      current.value = value ?? initial();
      if (value === undefined) localStorage.removeItem(name);
      else localStorage.setItem(name, JSON.stringify(value));
    },
  };
}

export interface Draft {
  text: string;
  /** Kept with the text, so that sending it again after a lost answer, or a reload, posts it once. */
  attempt: string;
  to?: string;
  urgent?: boolean;
  expectsReply?: boolean;
}

export function useDraft(place: string): Kept<Draft> {
  return useMemo(() => kept<Draft>(`draft:${handle()}:${place}`, () => ({ text: "", attempt: crypto.randomUUID() })), [place]);
}

export const theme = kept<"system" | "light" | "dark">("theme", () => "system");
export const wantsNotifications = kept("notifications", () => false);
