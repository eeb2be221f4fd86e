import { LoaderCircle } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Refusal } from "../api/client";
import { toast, useAction } from "../state/action";
import { Dialog, closeDialog } from "./Dialog";
import { Problem } from "./Problem";

interface Props {
  title: string;
  /** The text of the submit button. */
  verb: string;
  /** The action cannot be undone, so its button is red. */
  isDangerous?: boolean;
  /** Gives the words that say what was done. */
  submit: () => Promise<string>;
  /** Forgets the form's draft. Without this the form has no "Discard". */
  discard?: () => void;
  children: ComponentChildren;
}

/** A form or a question, which stays open to show a refusal and closes once it has worked. */
export function FormDialog({ title, verb, isDangerous, submit, discard, children }: Props): VNode {
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  // The person may close this dialog before a slow answer comes, and open another.
  const send = async (): Promise<void> => {
    try {
      toast.value = await submit();
      form.current?.closest("dialog")?.close();
    } catch (cause) {
      if (form.current?.isConnected) throw cause;
      toast.value = Refusal.from(cause);
    }
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    action.run(send);
  };
  const leave = (): void => {
    discard?.();
    closeDialog();
  };
  return (
    <Dialog title={title}>
      <form ref={form} class="stack" onSubmit={onSubmit}>
        {children}
        <Problem of={action.problem} />
        <div class="actions">
          <button type="button" class="button quiet" onClick={leave}>
            {discard ? "Discard" : "Go back"}
          </button>
          <button class={isDangerous ? "button danger" : "button primary"}>
            {action.isBusy && <LoaderCircle class="spinning" />} {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
