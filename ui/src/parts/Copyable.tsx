import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { runWithToast } from "../state/action";
import styles from "./Copyable.module.css";

/** `what` names the text in the toast, as in "Copied the command". */
export function copy(text: string, what: string): void {
  void runWithToast(() => navigator.clipboard.writeText(text), `Copied the ${what}`);
}

export function Copyable({ text, what }: { text: string; what: string }): VNode {
  return (
    <div class={styles.copyable}>
      <code>{text}</code>
      <button type="button" class="button" aria-label={`Copy the ${what}`} onClick={() => copy(text, what)}>
        <Copy /> Copy
      </button>
    </div>
  );
}

/** A command for what the page cannot do itself. `words` follow `aboard`, and hold only names and numbers. */
export function Command({ words, board }: { words: string; board?: string }): VNode {
  return <Copyable text={board ? `aboard ${words} --board ${board}` : `aboard ${words}`} what="command" />;
}
