// A few seconds in which to take back a decision.
//
// The server cannot undo one, since an agent may be woken at once and act on it. So the request is held back in the
// page until the time is up, or until the page is hidden or closed. `parts/Undoable` shows what is held.
import { signal } from "@preact/signals";
import { runWithToast } from "./action";

const UNDO_MS = 4000;
/** Time for the lists to be fetched again, so that the buttons do not show once more before their item goes. */
const SHOW_DONE_MS = 1500;

export interface RequestLabels {
  /** The `id` of the `Undoable` that shows the request. */
  id: string;
  /** Such as "Accepting T-2". */
  doing: string;
  /** Such as "Accepted T-2". */
  done: string;
}

export interface HeldRequest extends RequestLabels {
  stage: "held" | "sending" | "done";
  undo: () => void;
  send: () => Promise<void>;
}

export const heldRequests = signal<HeldRequest[]>([]);

function forget(id: string): void {
  heldRequests.value = heldRequests.value.filter((request) => request.id !== id);
}

function moveTo(stage: HeldRequest["stage"], id: string): void {
  heldRequests.value = heldRequests.value.map((request) => (request.id === id ? { ...request, stage } : request));
}

export function sendUnlessUndone(labels: RequestLabels, work: () => Promise<unknown>): void {
  const { id, done } = labels;
  if (heldRequests.value.some((request) => request.id === id)) return;
  const send = async (): Promise<void> => {
    clearTimeout(timer);
    moveTo("sending", id);
    if (await runWithToast(work, done)) {
      moveTo("done", id);
      setTimeout(() => forget(id), SHOW_DONE_MS);
    } else {
      forget(id);
    }
  };
  const undo = (): void => {
    clearTimeout(timer);
    forget(id);
  };
  const timer = setTimeout(() => void send(), UNDO_MS);
  heldRequests.value = [...heldRequests.value, { ...labels, stage: "held", undo, send }];
}

// Held requests are sent as the page is hidden, since a page that is being closed can count on no later event.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return;
  for (const request of heldRequests.value) {
    if (request.stage === "held") void request.send();
  }
});
