// A text as it was written, which is what an agent is given.
import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import { copy } from "../parts/Copyable";
import { Dialog, dialog } from "../parts/Dialog";
import { Markdown } from "./Markdown";

/** Characters that hide or reorder text are shown by their numbers. */
export function revealHiddenCharacters(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ""}}`);
}

export function showExactText(text: string): void {
  dialog.value = (
    <Dialog title="The exact text">
      <pre class="verbatim">{revealHiddenCharacters(text)}</pre>
      <div class="actions">
        <button type="button" class="button" onClick={() => copy(text, "text")}>
          <Copy /> Copy the text
        </button>
      </div>
    </Dialog>
  );
}

export function ExactTextButton({ text }: { text: string }): VNode {
  return (
    <button type="button" class="link small" onClick={() => showExactText(text)}>
      Exact text
    </button>
  );
}

/** A text with any of these characters may be drawn otherwise than it was typed. */
export const FORMATTING_CHARACTERS = /[*`[|>\p{Cf}]/u;

/** Markdown outside the conversation, where there is no message's menu to offer the exact text. */
export function MarkdownWithExactText({ text, board }: { text: string; board: string }): VNode {
  return (
    <div>
      <Markdown text={text} board={board} />
      {FORMATTING_CHARACTERS.test(text) && <ExactTextButton text={text} />}
    </div>
  );
}
