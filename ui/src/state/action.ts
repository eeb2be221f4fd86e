// Doing something for the person, and telling them how it went.
import { signal, useSignal } from "@preact/signals";
import { Refusal } from "../api/client";

export const toast = signal<{ text: string; isProblem?: boolean }>();

/** Read out by a screen reader, and not shown. */
export const announcement = signal("");

/** A refusal is shown as a toast. */
export async function attempt(work: () => Promise<unknown>, done?: string): Promise<void> {
  try {
    await work();
    if (done) toast.value = { text: done };
  } catch (cause) {
    toast.value = { text: Refusal.from(cause).message, isProblem: true };
  }
}

export interface Action {
  isBusy: boolean;
  problem: Refusal | undefined;
  run: (work: () => Promise<unknown>) => void;
}

/** For a form, which shows its refusal in place. A second press while it is busy does nothing. */
export function useAction(): Action {
  const [isBusy, problem] = [useSignal(false), useSignal<Refusal>()];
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
