// Who handed a task to whom, and what they wrote.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Task } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { attributed } from "../parts/sender";
import { Live, useLatest, useLive } from "../state/live";
import { messageHref } from "../state/route";
import { changesTasks } from "./lists";

export function Handoffs({ task: { board, ref } }: { task: Task }): VNode | null {
  const version = useSignal<number>();
  const params = { path: { board, task: ref }, query: { version: version.value } };
  const live = useLive(
    () =>
      new Live(
        () => dataOf(api.GET("/v1/boards/{board}/tasks/{task}/handoff", { params })),
        (update) => changesTasks(board, update),
      ),
    [board, ref, version.value],
  );
  // The last one stays while the next is fetched, and with it the focus.
  const shown = useLatest(live);
  if (!shown) return null;
  const { handoff, chain } = shown;
  return (
    <div class="stack panel">
      <div class="segments wrap" role="group" aria-label="Version">
        {chain.map((entry) => (
          <button
            type="button"
            key={entry.version}
            aria-pressed={entry.version === handoff.version}
            onClick={() => (version.value = entry.version)}
          >
            {entry.version}. {entry.by}
            {entry.taken_by && ` → ${entry.taken_by}`}
          </button>
        ))}
      </div>
      <MarkdownWithExactText text={handoff.text} board={board} />
      <p class="muted small">
        Written by {attributed(handoff.by, handoff.sender)} <Age at={handoff.at} />
        {handoff.to && ` for ${handoff.to}`}. {handoff.taken_by ? `${handoff.taken_by} took over.` : "Nobody has taken it."}
        {handoff.questions.length > 0 && " Open questions then:"}
        {handoff.questions.map((seq) => [
          " ",
          <a class="link underlined" href={messageHref(board, seq)}>
            #{seq}
          </a>,
        ])}
      </p>
    </div>
  );
}
