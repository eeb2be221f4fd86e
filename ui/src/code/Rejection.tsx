// Sending a report back: a reason, and the comments on its lines, as one text.
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { showExactText } from "../markdown/ExactText";
import { TextForm, textDraftAt } from "../parts/TextForm";
import { counted } from "../parts/wording";
import type { RequestLabels } from "../state/undo";
import { takeStep } from "../tasks/takeStep";
import { type Comment, Comments, MAX_REJECTION_BYTES, rejectionText } from "./comments";

export function reasonDraftKey({ board, ref }: Task): string {
  return `reject:${board}:${ref}`;
}

export function commentsOnReport(task: Task): Comment[] {
  return new Comments(task).written.filter(({ commit }) => commit === task.code?.commit);
}

export function Rejection({ task, labels, takesFocus }: { task: Task; labels: RequestLabels; takesFocus: boolean }): VNode {
  const comments = commentsOnReport(task);
  const text = rejectionText(textDraftAt(reasonDraftKey(task)).value.text, comments);
  const excess = new TextEncoder().encode(text).length - MAX_REJECTION_BYTES;
  const send = async (_reason: string, attempt: string): Promise<void> => {
    await takeStep(task, { action: "reject", text }, attempt);
    new Comments(task).remove(comments);
  };
  return (
    <>
      <TextForm
        draftKey={reasonDraftKey(task)}
        label={comments.length > 0 ? "Anything to add?" : "What falls short?"}
        verb="Send back"
        takesFocus={takesFocus}
        canSend={text !== "" && excess <= 0}
        undoable={labels}
        send={send}
      />
      {excess > 0 && (
        <p class="bad small" role="alert">
          A rejection holds 16 KiB, and this is {counted(excess, "byte")} over. Shorten it, or keep some comments for the next round.
        </p>
      )}
      {comments.length > 0 && (
        <p class="muted small">
          It goes with your {counted(comments.length, "comment")}.{" "}
          <button type="button" class="link underlined" onClick={() => showExactText(text)}>
            Show what is sent
          </button>
        </p>
      )}
    </>
  );
}

/** Comments never move to another commit, whose lines may differ. They are kept until the person has seen them again. */
export function EarlierComments({ task }: { task: Task }): VNode | null {
  const comments = new Comments(task);
  const earlier = comments.written.filter(({ commit }) => commit !== task.code?.commit);
  if (earlier.length === 0) return null;
  return (
    <p class="row wrap small">
      <span class="muted">Not sent: {counted(earlier.length, "comment")} on an earlier commit.</span>
      <button type="button" class="link" onClick={() => showExactText(rejectionText("", earlier))}>
        Show
      </button>
      <button type="button" class="link" onClick={() => comments.remove(earlier)}>
        Discard
      </button>
    </p>
  );
}
