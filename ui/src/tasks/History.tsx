// What has happened to a task, and who took over from whom.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Task, TaskEntry } from "../api/types";
import { Age } from "../parts/Age";
import { Markdown } from "../parts/Markdown";
import { attempt } from "../state/action";
import { Live, useLive } from "../state/live";
import { messageHref } from "../state/route";
import { changesTasks } from "./lists";

const DEEDS: Partial<Record<string, string>> = {
  new: "made it",
  edit: "edited",
  claim: "claimed it",
  assign: "assigned it",
  note: "noted",
  drop: "dropped it",
  cancel: "cancelled it",
  done: "reported it done",
  accept: "accepted it",
  reject: "rejected the report",
  link: "linked",
  unlink: "unlinked",
  observe: "saw",
  handoff: "wrote a handoff",
  take: "took it over",
  dispatch: "dispatched it",
  recall: "had it back",
  attach: "assigned a session",
  detach: "took off a session",
  approve: "approved it for a device",
};
/** These hold somebody's words. The rest are a few of ours. */
const SPOKEN = ["note", "drop", "cancel", "done", "accept", "reject"];

interface Props {
  board: string;
  newest: TaskEntry[];
  loadBefore: (seq: number) => Promise<TaskEntry[]>;
}

export function History({ board, newest, loadBefore }: Props): VNode {
  // All that has been shown is kept, so that new entries open no gap above the newest page.
  const [known, earlier] = [useRef(new Map<number, TaskEntry>()), useSignal<TaskEntry[]>([])];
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
      <ol class="history">
        {entries.map(({ seq, at, by, action, text }) => (
          <li key={seq}>
            <p class="muted">
              <b>{by}</b> {DEEDS[action] ?? action}
              {text && !SPOKEN.includes(action) && `: ${text}`} · <Age at={at} />
            </p>
            {text && SPOKEN.includes(action) && <Markdown text={text} board={board} />}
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
    () => new Live(() => answer(api.GET("/v1/boards/{board}/tasks/{task}/handoff", { params })), (update) => changesTasks(board, update)),
    [board, ref, version.value],
  );
  // The last one stays while the next is fetched, and with it the focus.
  const shown = useRef(live.data.value);
  shown.current = live.data.value ?? shown.current;
  if (!shown.current) return null;
  const { handoff, chain } = shown.current;
  return (
    <div class="stack panel">
      <div class="segments wrap" role="group" aria-label="Version">
        {chain.map((link) => (
          <button type="button" key={link.version} aria-pressed={link.version === handoff.version} onClick={() => (version.value = link.version)}>
            {link.version}. {link.by}
            {link.taken_by && ` → ${link.taken_by}`}
          </button>
        ))}
      </div>
      <Markdown text={handoff.text} board={board} />
      <p class="muted small">
        Written <Age at={handoff.at} />
        {handoff.to && ` for ${handoff.to}`}. {handoff.taken_by ? `${handoff.taken_by} took over.` : "Nobody has taken it."}
        {handoff.questions.length > 0 && " Open questions then:"}
        {handoff.questions.map((seq) => [" ", <a class="link underlined" href={messageHref(board, seq)}>#{seq}</a>])}
      </p>
    </div>
  );
}
