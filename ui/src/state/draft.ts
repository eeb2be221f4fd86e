// What has been typed into a form and not yet sent.
//
// Each tab has its own drafts, in `sessionStorage`, so that typing or sending in one never changes another's. The last
// one typed is also backed up in `localStorage`, where a new tab finds it after the old one was closed.
import { type Signal, effect, signal } from "@preact/signals";
import { handle } from "./account";
import { readJson, writeJson } from "./storage";

interface Stored {
  /** Only the fields that the person has changed. */
  [field: string]: unknown;
  attempt?: string;
}

export interface Draft<T> {
  readonly value: T;
  /** The fields that the person has changed. */
  readonly changes: Partial<T>;
  change: (fields: Partial<T>) => void;
  /** The id of this attempt to send the draft. It stays until the draft changes, so a retry after a lost answer takes effect once. */
  attempt: () => string;
  clear: () => void;
}

const drafts = new Map<string, Signal<Stored>>();

function load(name: string): Signal<Stored> {
  let stored = drafts.get(name);
  if (!stored) {
    const own = readJson(sessionStorage, name);
    // Another tab may have dropped the backup while this one was loading.
    if (own) writeJson(localStorage, name, own);
    stored = signal((own ?? readJson(localStorage, name) ?? {}) as Stored);
    drafts.set(name, stored);
  }
  return stored;
}

/** Whatever asks for the same `draftKey` gets the same draft. */
export function draftAt<T extends object>(draftKey: string, blank: T): Draft<T> {
  const name = `draft:${handle()}:${draftKey}`;
  const stored = load(name);
  const save = (next: Stored): void => {
    stored.value = next;
    writeJson(sessionStorage, name, next);
    writeJson(localStorage, name, next);
  };
  return {
    get value() {
      return { ...blank, ...this.changes };
    },
    get changes() {
      return Object.fromEntries(Object.entries(stored.value).filter(([field]) => field !== "attempt")) as Partial<T>;
    },
    change(fields) {
      save({ ...stored.value, ...fields, attempt: undefined });
    },
    attempt() {
      const attempt = stored.value.attempt ?? crypto.randomUUID();
      save({ ...stored.value, attempt });
      return attempt;
    },
    clear() {
      // The backup may be another tab's by now.
      if (localStorage.getItem(name) === JSON.stringify(stored.value)) localStorage.removeItem(name);
      sessionStorage.removeItem(name);
      stored.value = {};
    },
  };
}

function moveDrafts(oldHandle: string, newHandle: string): void {
  const oldPrefix = `draft:${oldHandle}:`;
  for (const storage of [sessionStorage, localStorage]) {
    for (const name of Object.keys(storage).filter((key) => key.startsWith(oldPrefix))) {
      writeJson(storage, `draft:${newHandle}:${name.slice(oldPrefix.length)}`, readJson(storage, name));
      storage.removeItem(name);
    }
  }
  drafts.clear();
}

// Drafts are stored under the person's handle, and must follow them when they are renamed.
let lastHandle = "";
effect(() => {
  const current = handle();
  if (!current) return;
  if (lastHandle && lastHandle !== current) moveDrafts(lastHandle, current);
  lastHandle = current;
});

// Another tab has sent its draft, and dropped the backup.
addEventListener("storage", ({ key, newValue }) => {
  if (key === null || newValue !== null || !key.startsWith("draft:")) return;
  const own = readJson(sessionStorage, key);
  const copy = drafts.get(key);
  if (own) writeJson(localStorage, key, own);
  else if (copy) copy.value = {};
});
