// What has happened to a task, and retracting what was written on it.
import { useSignal } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { TaskEntry } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { attributed } from "../parts/sender";
import { listed } from "../parts/wording";
import { isOwnerOf } from "../state/account";
import { runWithToast } from "../state/action";
import styles from "./History.module.css";

/** How many entries the server gives at a time. */
const PAGE_SIZE = 50;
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
  reopen: "reopened it",
  link: "added a link",
  unlink: "removed a link",
  handoff: "wrote a handoff",
  take: "took it over",
  dispatch: "sent it to a device",
  recall: "got it back from a device",
  attach: "assigned a session",
  detach: "unassigned a session",
  approve: "approved it for a device",
  retract: "retracted an entry",
  retracted: "took a step that has been retracted",
};
/** By the text of a `merge`. */
const MERGE_STAGES: Partial<Record<string, string>> = {
  asked: "asked for it to be merged",
  started: "had their machine start the merge",
  stopped: "heard from their machine that the merge had stopped",
};
/** The text of these actions is what somebody wrote. That of the others is a short detail from the server. */
const ACTIONS_WITH_PROSE = ["note", "drop", "cancel", "done", "accept", "reject", "reopen"];
/** What a retraction removes, for the actions where that is not just their text. */
const RETRACTED_PARTS: Partial<Record<string, string>> = {
  new: "The title, goal and criteria that it gave the task are",
  edit: "Whatever it wrote of the task’s title, goal and criteria is",
  done: "The report, with any code and diff, is",
  handoff: "The handoff is",
  link: "The link is",
  unlink: "The address is",
  observe: "What the forge said is",
};

function Action({ entry: { by, sender, action, text } }: { entry: TaskEntry }): VNode {
  // A daemon polls the forge in its person's name, and that person saw nothing.
  if (action === "observe") return <>Checked {text}</>;
  let words = ACTIONS[action] ?? action;
  if (action === "assign") words += ` to ${text || "anybody"}`;
  else if (action === "merge") words = MERGE_STAGES[text] ?? words;
  else if (action === "new" && text) words += ` for ${text}`;
  else if (text && !ACTIONS_WITH_PROSE.includes(action)) words += `: ${text}`;
  return (
    <>
      <b class={styles.actor}>{attributed(by, sender)}</b> {words}
    </>
  );
}

function mayRetract(board: string, { action, text, sender }: TaskEntry): boolean {
  const hasWords = action in RETRACTED_PARTS || (text !== "" && ACTIONS_WITH_PROSE.includes(action));
  return hasWords && (sender === "self" || sender === "owner_agent" || isOwnerOf(board));
}

function RetractDialog({ board, entry, onCopies }: { board: string; entry: TaskEntry; onCopies: (copies: number[]) => void }): VNode {
  const { seq, action, text } = entry;
  const submit = async (): Promise<string> => {
    const { copies } = await dataOf(api.DELETE("/v1/boards/{board}/task-entries/{seq}", { params: { path: { board, seq } } }));
    onCopies(copies);
    return `Retracted #${seq}`;
  };
  return (
    <FormDialog title="Retract this entry?" verb="Retract it" isDangerous submit={submit}>
      <div class="panel">
        <p class="clipped">
          <Action entry={entry} />
        </p>
        {ACTIONS_WITH_PROSE.includes(action) && <p class="clipped">{text.slice(0, 200)}</p>}
      </div>
      <p class="muted">
        {RETRACTED_PARTS[action] ?? "Its text is"} removed for good. Whoever has read it still has it, so if it held a credential, revoke
        that too.
      </p>
    </FormDialog>
  );
}

interface Props {
  board: string;
  newest: TaskEntry[];
  loadBefore: (seq: number) => Promise<TaskEntry[]>;
}

/** The entries that have been shown are kept, so that new ones open no gap above the newest page. */
function useEntries(newest: TaskEntry[]): { entries: TaskEntry[]; addEarlier: (entries: TaskEntry[]) => void } {
  const known = useRef(new Map<number, TaskEntry>());
  const earlier = useSignal<TaskEntry[]>([]);
  const taken = useRef<TaskEntry[]>(undefined);
  // Any entry that is kept may be the one whose words are gone.
  if (newest.some(({ seq, action }) => action === "retract" && !known.current.has(seq))) known.current.clear();
  const fresh = taken.current === earlier.value ? newest : [...earlier.value, ...newest];
  taken.current = earlier.value;
  for (const entry of fresh) known.current.set(entry.seq, entry);
  return { entries: [...known.current.values()].sort((a, b) => a.seq - b.seq), addEarlier: (entries) => (earlier.value = entries) };
}

export function History({ board, newest, loadBefore }: Props): VNode {
  const { entries, addEarlier } = useEntries(newest);
  const copies = useSignal<number[]>([]);
  const standingCopies = copies.value.filter((copy) => !entries.some(({ seq, action }) => seq === copy && action === "retracted"));
  const noteCopies = (found: number[]): void => void (copies.value = [...new Set([...copies.value, ...found])]);
  const first = entries[0];
  const mayHaveEarlier = first && first.action !== "new" && entries.length >= PAGE_SIZE;
  return (
    <>
      {standingCopies.length > 0 && (
        <p class="banner inset" role="alert">
          Some of what you retracted is also in {listed(standingCopies.map((seq) => `#${seq}`))}, which you may want to retract too.
        </p>
      )}
      {mayHaveEarlier && (
        <button type="button" class="button quiet" onClick={() => void runWithToast(async () => addEarlier(await loadBefore(first.seq)))}>
          Earlier history
        </button>
      )}
      <ol class={styles.history} aria-label="History">
        {entries.map((entry) => (
          <li key={entry.seq} class={styles.entry}>
            <p class="muted">
              <Action entry={entry} /> · <Age at={entry.at} />{" "}
              {standingCopies.includes(entry.seq) && <span class="tag warn">#{entry.seq} has a copy</span>}
            </p>
            {entry.text && ACTIONS_WITH_PROSE.includes(entry.action) && <MarkdownWithExactText text={entry.text} board={board} />}
            {mayRetract(board, entry) && (
              <button
                type="button"
                class={`button quiet icon ${styles.retract}`}
                aria-label={`Retract #${entry.seq}…`}
                title={`Retract #${entry.seq}…`}
                onClick={() => (dialog.value = <RetractDialog board={board} entry={entry} onCopies={noteCopies} />)}
              >
                <Trash2 />
              </button>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}
