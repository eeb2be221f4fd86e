import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../state/action";
import { useDraft } from "../state/kept";
import { Problem } from "./Problem";

/** Enter sends, but not while an input method is composing, nor on a touch keyboard, which has no Shift+Enter. */
export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing && !matchMedia("(pointer: coarse)").matches;
}

interface Props {
  /** Names its draft. */
  place: string;
  label: string;
  verb: string;
  takesFocus?: boolean;
  send: (text: string, attempt: string) => Promise<unknown>;
}

/** A few words and a button: an answer, a reason or a note. */
export function TextForm({ place, label, verb, takesFocus, send }: Props): VNode {
  const [draft, action, field] = [useDraft(place), useAction(), useRef<HTMLTextAreaElement>(null)];
  const { text, attempt } = draft.value;
  useLayoutEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (text.trim()) action.run(() => send(text, attempt).then(() => draft.set()));
  };
  return (
    <form class="stack" onSubmit={submit}>
      <div class="row">
        <textarea
          ref={field}
          class="field"
          rows={1}
          aria-label={label}
          placeholder={label}
          value={text}
          readOnly={action.isBusy}
          onInput={({ currentTarget }) => draft.set({ attempt, text: currentTarget.value })}
          onKeyDown={(event) => {
            if (isSendKey(event)) submit(event);
          }}
        />
        <button class="button" disabled={!text.trim()}>
          {verb}
        </button>
      </div>
      <Problem of={action.problem} />
    </form>
  );
}
