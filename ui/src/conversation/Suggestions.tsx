// Completing a name after `@`.
import { useSignal } from "@preact/signals";
import type { RefObject, VNode } from "preact";
import { useId } from "preact/hooks";
import { MENTION_SIGN } from "../markdown/mention";
import { Avatar } from "../parts/Avatar";
import { isSendKey } from "../parts/keys";
import styles from "./Suggestions.module.css";

const UNFINISHED_MENTION = new RegExp(String.raw`${MENTION_SIGN}([\w-]*)$`, "u");
const MAX_SUGGESTIONS = 6;

export interface Completion {
  listId: string;
  matches: string[];
  picked: number;
  /** Updates the matches. Call it after each input. */
  follow: () => void;
  dismiss: () => void;
  complete: (name: string) => void;
  /** Gives whether the key was the list's. */
  takeKey: (event: KeyboardEvent) => boolean;
}

/** A name that is typed in full comes first, so that Enter does not turn `@claude` into `@claude-2`. */
function namesStartingWith(start: string, names: string[]): string[] {
  const exact = names.filter((name) => name === start);
  const longer = names.filter((name) => name !== start && name.startsWith(start));
  return [...exact, ...longer].slice(0, MAX_SUGGESTIONS);
}

export function useCompletion(field: RefObject<HTMLTextAreaElement | null>, names: string[], onChange: (text: string) => void): Completion {
  const listId = useId();
  /** What stands between an `@` and the caret, until the list is dismissed. */
  const typed = useSignal<string>();
  const picked = useSignal(0);
  const start = typed.value;
  const matches = start === undefined ? [] : namesStartingWith(start, names);

  const dismiss = (): void => {
    typed.value = undefined;
  };
  const follow = (): void => {
    const beforeCaret = field.current?.value.slice(0, field.current.selectionStart) ?? "";
    typed.value = UNFINISHED_MENTION.exec(beforeCaret)?.[1]?.toLowerCase();
    picked.value = 0;
  };
  const complete = (name: string): void => {
    const box = field.current;
    if (!box) return;
    box.setRangeText(`${name} `, box.selectionStart - (start?.length ?? 0), box.selectionStart, "end");
    onChange(box.value);
    dismiss();
  };
  const takeKey = (event: KeyboardEvent): boolean => {
    const match = matches[picked.value];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!match) return false;
    if (step) picked.value = (picked.value + step + matches.length) % matches.length;
    else if (event.key === "Tab" || isSendKey(event)) complete(match);
    else if (event.key === "Escape") dismiss();
    else {
      // These move the caret away from the name.
      if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) dismiss();
      return false;
    }
    return true;
  };
  return { listId, matches, picked: picked.value, follow, dismiss, complete, takeKey };
}

export function Suggestions({ of: { listId, matches, picked, complete }, people }: { of: Completion; people: string[] }): VNode | null {
  if (matches.length === 0) return null;
  return (
    <ul id={listId} class={`menu ${styles.suggestions}`} role="listbox" aria-label="Members">
      {matches.map((name, index) => (
        <li
          key={name}
          id={`${listId}-${index}`}
          class="menu-item"
          role="option"
          aria-selected={index === picked}
          onPointerDown={(event) => {
            event.preventDefault();
            complete(name);
          }}
        >
          <Avatar name={name} isPerson={people.includes(name)} size={20} /> {name}
        </li>
      ))}
    </ul>
  );
}
