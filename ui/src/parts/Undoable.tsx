import { Check, LoaderCircle } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { heldRequests } from "../state/undo";
import styles from "./Undoable.module.css";

/** Buttons whose request is held back by `sendUnlessUndone`. Meanwhile they are covered, and keep their room so that nothing moves. */
export function Undoable({ id, children }: { id: string; children: ComponentChildren }): VNode {
  const request = heldRequests.value.find((held) => held.id === id);
  const notice = useRef<HTMLDivElement>(null);
  // The button that had the focus is now hidden. From here, Tab reaches Undo.
  useLayoutEffect(() => notice.current?.focus({ preventScroll: true }), [request !== undefined]);
  return (
    <div class={styles.undoable}>
      <div class={request ? `stack ${styles.covered}` : "stack"}>{children}</div>
      {request && (
        <div ref={notice} class={styles.notice} role="status" tabIndex={-1}>
          {request.stage === "done" ? <Check class="good" /> : <LoaderCircle class="spinning muted" />}
          <span class="grow clipped">{request.stage === "done" ? request.done : `${request.doing}…`}</span>
          {request.stage === "held" && (
            <button type="button" class="button" onClick={request.undo}>
              Undo
            </button>
          )}
        </div>
      )}
    </div>
  );
}
