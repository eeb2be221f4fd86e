// The diff that is stored with a task's report, or why there is none.
import { useSignal } from "@preact/signals";
import { EyeOff, Scissors } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Task, TaskCode, TaskDiff } from "../api/types";
import { Command } from "../parts/Copyable";
import { Problem } from "../parts/Problem";
import { counted } from "../parts/wording";
import { me } from "../state/account";
import { Live, useLive } from "../state/live";
import { changesTasks } from "../tasks/lists";
import styles from "./Changes.module.css";
import { Paths } from "./CodeFacts";
import { Comments } from "./comments";
import { type ChangedFile, readDiff } from "./diff";
import { FileDiff, LINES_AT_A_TIME, type Review } from "./FileDiff";

const FILES_AT_A_TIME = 100;
/** Files start open until this many lines are drawn. */
const LINES_AT_FIRST = 1200;
const LOCK_FILE = /(\.lock|-lock\.(json|yaml)|(^|\/)go\.sum)$/;

function filesOpenAtFirst(files: ChangedFile[]): Set<ChangedFile> {
  const open = new Set<ChangedFile>();
  let room = LINES_AT_FIRST;
  for (const file of files) {
    const drawn = Math.min(file.lines.length, LINES_AT_A_TIME);
    if (drawn === 0 || drawn > room || file.facts.includes("Deleted") || LOCK_FILE.test(file.path)) continue;
    open.add(file);
    room -= drawn;
  }
  return open;
}

function Files({ files, review }: { files: ChangedFile[]; review: Review | undefined }): VNode {
  const open = useMemo(() => filesOpenAtFirst(files), [files]);
  const wanted = useSignal("");
  const limit = useSignal(FILES_AT_A_TIME);
  const fitting = files.filter(({ path }) => path.toLowerCase().includes(wanted.value.trim().toLowerCase()));
  return (
    <>
      <div class="row wrap">
        <p class={`grow muted small ${styles.hint}`}>{review && "Press a line’s number to comment on it."}</p>
        {files.length > 1 && (
          <input
            type="search"
            class={`field ${styles.find}`}
            aria-label="Find a file"
            placeholder="Find a file"
            value={wanted.value}
            onInput={({ currentTarget }) => (wanted.value = currentTarget.value)}
          />
        )}
      </div>
      {fitting.length === 0 && <p class="muted">{files.length === 0 ? "The diff is empty." : "No file’s path has that in it."}</p>}
      <ul class="stack" aria-label="Files">
        {fitting.slice(0, limit.value).map((file) => (
          <FileDiff key={files.indexOf(file)} file={file} startsOpen={open.has(file)} review={review} />
        ))}
      </ul>
      {fitting.length > limit.value && (
        <div class="row">
          <button type="button" class="button" onClick={() => (limit.value += FILES_AT_A_TIME)}>
            Show more: {counted(fitting.length - limit.value, "file")} left
          </button>
        </div>
      )}
    </>
  );
}

function DiffCommand({ task: { board, ref } }: { task: Task }): VNode {
  return <Command board={board} words={`task diff ${ref}`} />;
}

function NotStored({ task, code }: { task: Task; code: TaskCode }): VNode {
  return (
    <div class="stack panel">
      <h3>The diff is not on this server</h3>
      <p class="muted">
        {me.data.value?.team ? (
          <>
            A machine sends diffs to a team server only once its person has run <code>aboard servers diffs NAME</code> there, with that
            machine’s name for this server. That applies from the next report.
          </>
        ) : (
          "None was stored with this report: storing is off at the reporter’s machine, or it failed."
        )}{" "}
        To read it, run this in a repository that has the commit:
      </p>
      <DiffCommand task={task} />
      <Paths of={code.files} total={code.file_count} shown={code.files.length} />
    </div>
  );
}

interface Props {
  task: Task;
  code: TaskCode;
  mayComment: boolean;
}

function Stored({ task, code, mayComment, stored }: Props & { stored: TaskDiff }): VNode {
  const files = useMemo(() => readDiff(stored.diff), [stored.diff]);
  const shownPaths = new Set(files.flatMap(({ path, from }) => [path, from]));
  const missingPaths = code.files.filter((path) => !shownPaths.has(path));
  const review = useMemo(() => (mayComment ? { commit: stored.commit, comments: new Comments(task) } : undefined), [mayComment]);
  const isMasked = stored.diff.includes("[masked]");
  const isPartial = stored.cut || isMasked;
  return (
    <>
      {stored.cut && (
        <p class="banner inset">
          <Scissors /> This diff is cut at 1 MiB. Its last file is not whole, and any after it are missing.
        </p>
      )}
      {isMasked && (
        <p class="banner inset">
          <EyeOff /> What looked like a credential is shown as [masked]. It is still in the commit.
        </p>
      )}
      {isPartial && missingPaths.length > 0 && (
        <p class="warn">
          Changed, and not shown here: <Paths of={missingPaths} shown={20} />.
        </p>
      )}
      {isPartial && [<p class="muted small">To read all of it, run this in the repository:</p>, <DiffCommand task={task} />]}
      <Files key={mayComment} files={files} review={review} />
    </>
  );
}

export function Changes({ task, code, mayComment }: Props): VNode {
  const { board, ref } = task;
  const live = useLive(
    () =>
      new Live(
        () => dataOf(api.GET("/v1/boards/{board}/tasks/{task}/diff", { params: { path: { board, task: ref } } })),
        // A diff is large, and does not change while its commit is under review.
        (update, known) => !known?.stored && changesTasks(board, update),
      ),
    [board, ref, code.commit, task.state],
  );
  if (!live.data.value) return live.problem.value ? <Problem of={live.problem.value} /> : <p class="muted">Fetching the diff…</p>;
  const { stored } = live.data.value;
  if (!stored) return <NotStored task={task} code={code} />;
  if (stored.commit !== code.commit) return <p class="muted">The server has replaced this commit’s diff with a newer one’s.</p>;
  return <Stored key={stored.commit} task={task} code={code} stored={stored} mayComment={mayComment} />;
}
