// What a person does to a task.
import { useSignal } from "@preact/signals";
import { Check } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api, once } from "../api/client";
import type { Step, Task } from "../api/types";
import { Dialog, closeDialog, dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { TextForm } from "../parts/TextForm";
import { toast, useAction } from "../state/action";

/** By default the key names the task as it was seen, so a second press is the same attempt. */
export async function takeStep({ board, ref, seq }: Task, body: Step, attempt = `${board}:${ref}:${seq}`): Promise<void> {
  const params = { path: { board, task: ref }, header: once(attempt, body) };
  await answer(api.POST("/v1/boards/{board}/tasks/{task}/steps", { params, body }));
}

export function Verdict({ task }: { task: Task }): VNode {
  const [action, isRejecting] = [useAction(), useSignal(false)];
  const accept = (): void => action.run(() => takeStep(task, { action: "accept" }).then(() => (toast.value = { text: `Accepted ${task.ref}` })));
  const reject = (text: string, attempt: string): Promise<unknown> =>
    takeStep(task, { action: "reject", text }, attempt).then(() => (toast.value = { text: `${task.ref} is back with ${task.owner ?? "its owner"}` }));
  return (
    <div class="stack">
      <div class="row">
        <button type="button" class="button primary" onClick={accept}>
          <Check /> Accept
        </button>
        <button type="button" class="button" aria-expanded={isRejecting.value} onClick={() => (isRejecting.value = !isRejecting.value)}>
          Reject…
        </button>
      </div>
      {isRejecting.value && <TextForm place={`reject:${task.board}:${task.ref}`} label="What falls short?" verb="Send back" takesFocus send={reject} />}
      <Problem of={action.problem} />
    </div>
  );
}

function Cancelling({ task }: { task: Task }): VNode {
  const action = useAction();
  return (
    <Dialog title={`Cancel ${task.ref}?`}>
      <p class="muted">This cannot be undone. Its owner is told to stop, and tasks that need it stay blocked.</p>
      <Problem of={action.problem} />
      <div class="actions">
        <button type="button" class="button" onClick={closeDialog}>
          Keep it
        </button>
        <button type="button" class="button danger" onClick={() => action.run(() => takeStep(task, { action: "cancel" }).then(closeDialog))}>
          Cancel the task
        </button>
      </div>
    </Dialog>
  );
}

export function CancelButton({ task }: { task: Task }): VNode {
  return (
    <button type="button" class="button quiet" onClick={() => (dialog.value = <Cancelling task={task} />)}>
      Cancel the task…
    </button>
  );
}
