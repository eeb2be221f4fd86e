import { LoaderCircle } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../state/action";
import { type Draft, draftAt } from "../state/draft";
import { type RequestLabels, sendUnlessUndone } from "../state/undo";
import { Problem } from "./Problem";
import { isSendKey } from "./keys";

interface Props {
  /** Names the form's draft. */
  draftKey: string;
  label: string;
  verb: string;
  takesFocus?: boolean;
  /** By default, the form can be sent once it has any text. */
  canSend?: boolean;
  /** With this, the text is held back for a few seconds, and an `Undoable` round the form says so. */
  undoable?: RequestLabels;
  send: (text: string, attempt: string) => Promise<unknown>;
}

export function textDraftAt(draftKey: string): Draft<{ text: string }> {
  return draftAt(draftKey, { text: "" });
}

/** A few words and a button: an answer, a reason or a note. */
export function TextForm({ draftKey, label, verb, takesFocus, canSend, undoable, send }: Props): VNode {
  const draft = textDraftAt(draftKey);
  const action = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  const { text } = draft.value;
  const isReady = canSend ?? text.trim() !== "";
  useLayoutEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  const sendDraft = async (): Promise<void> => {
    await send(text, draft.attempt());
    if (draft.value.text === text) draft.clear();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!isReady) return;
    if (undoable) sendUnlessUndone(undoable, sendDraft);
    else action.run(sendDraft);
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
          onInput={({ currentTarget }) => draft.change({ text: currentTarget.value })}
          onKeyDown={(event) => {
            if (isSendKey(event)) submit(event);
          }}
        />
        <button class="button" disabled={!isReady}>
          {action.isBusy && <LoaderCircle class="spinning" />} {action.isBusy ? "Sending…" : verb}
        </button>
      </div>
      <Problem of={action.problem} />
    </form>
  );
}
