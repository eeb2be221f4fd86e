// Accepting, merging or rejecting a task's report.
import { useSignal } from "@preact/signals";
import { Check, GitMerge } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { askToMerge, canMergeHere, stageOf } from "../code/merge";
import { MergeStatus } from "../code/MergeStatus";
import { EarlierComments, Rejection, commentsOnReport, reasonDraftKey } from "../code/Rejection";
import { textDraftAt } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { counted } from "../parts/wording";
import { wantsSquash } from "../state/storage";
import { sendUnlessUndone } from "../state/undo";
import { takeStep } from "./takeStep";

function MergeButton({ task, undoId }: { task: Task; undoId: string }): VNode {
  const labels = { id: undoId, doing: `Asking for the merge of ${task.ref}`, done: `Asked your machine to merge ${task.ref}` };
  const squash = wantsSquash.value;
  return (
    <>
      <button type="button" class="button primary" onClick={() => sendUnlessUndone(labels, () => askToMerge(task, squash))}>
        <GitMerge /> Accept and merge
      </button>
      <label class="row small" title="Land it as one commit">
        <input type="checkbox" checked={squash} onChange={({ currentTarget }) => wantsSquash.set(currentTarget.checked)} /> Squash
      </label>
    </>
  );
}

export function Verdict({ task }: { task: Task }): VNode {
  const { board, ref, merge_request: request } = task;
  const hasReason = textDraftAt(reasonDraftKey(task)).value.text !== "";
  const isRejecting = useSignal(hasReason);
  const commentCount = commentsOnReport(task).length;
  const id = `verdict:${board}:${ref}`;
  const accept = (): void =>
    sendUnlessUndone({ id, doing: `Accepting ${ref}`, done: `Accepted ${ref}` }, () => takeStep(task, { action: "accept" }));
  const rejection = { id, doing: `Sending ${ref} back`, done: `${ref} is back with ${task.owner ?? "its owner"}` };
  const hasChanges = (task.code?.file_count ?? 0) > 0;
  const isMerging = request ? ["waiting", "started"].includes(stageOf(request)) : false;
  return (
    <div class="stack">
      {request && <MergeStatus task={task} request={request} />}
      <Undoable id={id}>
        <div class="row wrap">
          {canMergeHere(task) && !isMerging && <MergeButton task={task} undoId={id} />}
          <button type="button" class={canMergeHere(task) ? "button" : "button primary"} onClick={accept}>
            <Check /> {hasChanges ? "Accept without merging" : "Accept"}
          </button>
          <button type="button" class="button" aria-expanded={isRejecting.value} onClick={() => (isRejecting.value = !isRejecting.value)}>
            {commentCount > 0 ? `Reject with ${counted(commentCount, "comment")}…` : "Reject…"}
          </button>
        </div>
        {isRejecting.value && <Rejection task={task} labels={rejection} takesFocus={!hasReason} />}
      </Undoable>
      {hasChanges && !canMergeHere(task) && (
        <p class="muted small">
          No agent of yours reported it. To merge it, fetch its commit and run{" "}
          <code>
            aboard task accept {ref} --merge --board {board}
          </code>
        </p>
      )}
      <EarlierComments task={task} />
    </div>
  );
}
