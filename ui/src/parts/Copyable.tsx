import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { attempt } from "../state/action";

export function copy(text: string, what: string): void {
  void attempt(() => navigator.clipboard.writeText(text), `Copied the ${what}`);
}

export function Copyable({ text, what }: { text: string; what: string }): VNode {
  return (
    <div class="copyable">
      <code>{text}</code>
      <button type="button" class="button" aria-label={`Copy the ${what}`} onClick={() => copy(text, what)}>
        <Copy /> Copy
      </button>
    </div>
  );
}
