import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { attempt } from "../state/action";
import styles from "./Copyable.module.css";

export function copy(text: string, what: string): void {
  void attempt(() => navigator.clipboard.writeText(text), `Copied the ${what}`);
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
