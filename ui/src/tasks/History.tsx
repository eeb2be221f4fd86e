// What has happened to a task.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { TaskEntry } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { runWithToast } from "../state/action";
import styles from "./History.module.css";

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
/** The text of these actions is what somebody wrote. That of the others is a short detail from the server. */
const ACTIONS_WITH_PROSE = ["note", "drop", "cancel", "done", "accept", "reject"];

function Action({ by, action, text }: Pick<TaskEntry, "by" | "action" | "text">): VNode {
  // A daemon polls the forge in its person's name, and that person saw nothing.
  if (action === "observe") return <>Checked {text}</>;
  let words = ACTIONS[action] ?? action;
  if (action === "assign") words += ` to ${text || "anybody"}`;
  else if (action === "new" && text) words += ` for ${text}`;
  else if (text && !ACTIONS_WITH_PROSE.includes(action)) words += `: ${text}`;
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
        <button
          type="button"
          class="button quiet"
          onClick={() => void runWithToast(async () => (earlier.value = await loadBefore(first.seq)))}
        >
          Earlier history
        </button>
      )}
      <ol class={styles.history} aria-label="History">
        {entries.map(({ seq, at, by, action, text }) => (
          <li key={seq} class={styles.entry}>
            <p class="muted">
              <Action by={by} action={action} text={text} /> · <Age at={at} />
            </p>
            {text && ACTIONS_WITH_PROSE.includes(action) && <MarkdownWithExactText text={text} board={board} />}
          </li>
        ))}
      </ol>
    </>
  );
}
