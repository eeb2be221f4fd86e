// Doing something for the person, and telling them how it went.
import { signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Refusal } from "../api/client";
import { listen } from "../api/stream";
import { isTemporary } from "./live";

/** What was done, or why it was not. */
export const toast = signal<string | Refusal>();

/** Read out by a screen reader, and not shown. */
export const announcement = signal("");

/** Shows `done` or the refusal as a toast. Gives whether `work` succeeded. */
export async function runWithToast(work: () => Promise<unknown>, done?: string): Promise<boolean> {
  try {
    await work();
    if (done) toast.value = done;
    return true;
  } catch (cause) {
    toast.value = Refusal.from(cause);
    return false;
  }
}

export interface Action {
  isBusy: boolean;
  problem: Refusal | undefined;
  run: (work: () => Promise<unknown>) => void;
}

/** For a form, which shows its refusal in place. A second press while it is busy does nothing. */
export function useAction(): Action {
  const isBusy = useSignal(false);
  const problem = useSignal<Refusal>();
  // "The server did not answer" is no longer true once the stream is back.
  useEffect(
    () =>
      listen(({ event }) => {
        if (event === "hello" && problem.value && isTemporary(problem.value)) problem.value = undefined;
      }),
    [],
  );
  return {
    isBusy: isBusy.value,
    problem: problem.value,
    run(work) {
      if (isBusy.value) return;
      isBusy.value = true;
      problem.value = undefined;
      void work()
        .catch((cause: unknown) => (problem.value = Refusal.from(cause)))
        .finally(() => (isBusy.value = false));
    },
  };
}
