// What has happened to a task, and who took over from whom.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Task, TaskEntry } from "../api/types";
import { Written } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { attempt } from "../state/action";
import { Live, useLatest, useLive } from "../state/live";
import { messageHref } from "../state/route";
import styles from "./History.module.css";
import { changesTasks } from "./lists";

const ACTIONS: Partial<Record<string, string>> = {
  new: "made the task",
  edit: "edited",
  claim: "claimed it",
  assign: "assigned it",
  note: "noted",
  drop: "dropped it",
  cancel: "cancelled it",
  done: "reported it done",
  accept: "accepted it",
  reject: "rejected the report",
  link: "added a link",
  unlink: "removed a link",
  handoff: "wrote a handoff",
  take: "took it over",
  dispatch: "sent it to a device",
  recall: "got it back from a device",
  attach: "assigned a session",
  detach: "unassigned a session",
  approve: "approved it for a device",
};
/** These hold somebody's words. The rest are a few of ours. */
const SPOKEN = ["note", "drop", "cancel", "done", "accept", "reject"];

function Action({ by, action, text }: Pick<TaskEntry, "by" | "action" | "text">): VNode {
  // A daemon polls the forge in its person's name, and that person saw nothing.
  if (action === "observe") return <>Checked {text}</>;
  let words = ACTIONS[action] ?? action;
  if (action === "assign") words += ` to ${text || "anybody"}`;
  else if (action === "new" && text) words += ` for ${text}`;
  else if (text && !SPOKEN.includes(action)) words += `: ${text}`;
  return (
    <>
      <b class={styles.actor}>{by}</b> {words}
    </>
  );
}

interface Props {
  board: string;
  newest: TaskEntry[];
  loadBefore: (seq: number) => Promise<TaskEntry[]>;
}

export function History({ board, newest, loadBefore }: Props): VNode {
  // All that has been shown is kept, so that new entries open no gap above the newest page.
  const known = useRef(new Map<number, TaskEntry>());
  const earlier = useSignal<TaskEntry[]>([]);
  for (const entry of [...earlier.value, ...newest]) known.current.set(entry.seq, entry);
  const entries = [...known.current.values()].sort((a, b) => a.seq - b.seq);
  const first = entries[0];
  return (
    <>
      {first && first.action !== "new" && (
        <button type="button" class="button quiet" onClick={() => void attempt(async () => (earlier.value = await loadBefore(first.seq)))}>
          Earlier history
        </button>
      )}
      <ol class={styles.history} aria-label="History">
        {entries.map(({ seq, at, by, action, text }) => (
          <li key={seq} class={styles.entry}>
            <p class="muted">
              <Action by={by} action={action} text={text} /> · <Age at={at} />
            </p>
            {text && SPOKEN.includes(action) && <Written text={text} board={board} />}
          </li>
        ))}
      </ol>
    </>
  );
}

export function Handoffs({ task: { board, ref } }: { task: Task }): VNode | null {
  const version = useSignal<number>();
  const params = { path: { board, task: ref }, query: { version: version.value } };
  const live = useLive(
    () =>
      new Live(
        () => answer(api.GET("/v1/boards/{board}/tasks/{task}/handoff", { params })),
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
        {chain.map((link) => (
          <button
            type="button"
            key={link.version}
            aria-pressed={link.version === handoff.version}
            onClick={() => (version.value = link.version)}
          >
            {link.version}. {link.by}
            {link.taken_by && ` → ${link.taken_by}`}
          </button>
        ))}
      </div>
      <Written text={handoff.text} board={board} />
      <p class="muted small">
        Written <Age at={handoff.at} />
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
