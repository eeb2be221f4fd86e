// Accepting or rejecting a task's report.
import { useSignal } from "@preact/signals";
import { Check } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { TextForm, textDraftAt } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { sendUnlessUndone } from "../state/undo";
import { takeStep } from "./takeStep";

export function Verdict({ task }: { task: Task }): VNode {
  const { board, ref } = task;
  const reasonDraftKey = `reject:${board}:${ref}`;
  const isRejecting = useSignal(textDraftAt(reasonDraftKey).value.text !== "");
  const id = `verdict:${board}:${ref}`;
  const accept = (): void =>
    sendUnlessUndone({ id, doing: `Accepting ${ref}`, done: `Accepted ${ref}` }, () => takeStep(task, { action: "accept" }));
  const rejection = { id, doing: `Sending ${ref} back`, done: `${ref} is back with ${task.owner ?? "its owner"}` };
  const reject = (text: string, attempt: string): Promise<void> => takeStep(task, { action: "reject", text }, attempt);
  return (
    <Undoable id={id}>
      <div class="row">
        <button type="button" class="button primary" onClick={accept}>
          <Check /> Accept
        </button>
        <button type="button" class="button" aria-expanded={isRejecting.value} onClick={() => (isRejecting.value = !isRejecting.value)}>
          Reject…
        </button>
      </div>
      {isRejecting.value && (
        <TextForm
          draftKey={reasonDraftKey}
          label="What falls short?"
          verb="Send back"
          takesFocus={!textDraftAt(reasonDraftKey).value.text}
          undoable={rejection}
          send={reject}
        />
      )}
    </Undoable>
  );
}
