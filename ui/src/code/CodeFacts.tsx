// What git said when a task was reported, and what stands in the way of merging it.
import { FileDiff as FileDiffIcon, GitBranch, GitMerge, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Task, TaskCode } from "../api/types";
import { revealHiddenCharacters } from "../markdown/ExactText";
import { counted } from "../parts/wording";
import { changesHref, taskHref } from "../state/route";
import { useBegunTasks } from "../tasks/lists";
import styles from "./CodeFacts.module.css";
import { Counts } from "./FileDiff";

const OVERLAPS_SHOWN = 5;

export function Commit({ id }: { id: string }): VNode {
  return <code title={id}>{id.slice(0, 8)}</code>;
}

export function Branch({ name }: { name: string }): VNode {
  return <code>{revealHiddenCharacters(name)}</code>;
}

export function Paths({ of, total = of.length, shown = 3 }: { of: string[]; total?: number; shown?: number }): VNode {
  const first = of.slice(0, shown);
  return (
    <span>
      {first.map((path, index) => [index > 0 && ", ", <code>{revealHiddenCharacters(path)}</code>])}
      {total > first.length && ` and ${(total - first.length).toLocaleString()} more`}
    </span>
  );
}

function Warning({ children }: { children: ComponentChildren }): VNode {
  return (
    <li class={`warn ${styles.fact}`}>
      <TriangleAlert />
      <span>{children}</span>
    </li>
  );
}

/** The server knows the files of a task only from its reports, so one that has never been reported is not found. */
function Overlaps({ task: { board, ref }, code }: { task: Task; code: TaskCode }): VNode {
  const begun = useBegunTasks(board);
  const own = new Set(code.files);
  const overlaps = begun
    .map((other) => ({ other: other.ref, paths: other.code?.files.filter((path) => own.has(path)) ?? [] }))
    .filter(({ other, paths }) => other !== ref && paths.length > 0);
  return (
    <>
      {overlaps.slice(0, OVERLAPS_SHOWN).map(({ other, paths }) => (
        <Warning>
          <a class="link underlined" href={taskHref(board, other)}>
            {other}
          </a>{" "}
          also changes <Paths of={paths} />.
        </Warning>
      ))}
      {overlaps.length > OVERLAPS_SHOWN && <Warning>And {counted(overlaps.length - OVERLAPS_SHOWN, "other task")} besides.</Warning>}
    </>
  );
}

function Mergeability({ code: { base, conflicts, file_count } }: { code: TaskCode }): VNode | null {
  if (file_count === 0) return <Warning>Its commit changes nothing.</Warning>;
  if (!base || !conflicts) return null;
  if (conflicts.length > 0) {
    return (
      <Warning>
        When reported, it conflicted with <Branch name={base} /> in <Paths of={conflicts} />.
      </Warning>
    );
  }
  return (
    <li class={`muted ${styles.fact}`}>
      <GitMerge />
      <span>
        When reported, it merged cleanly into <Branch name={base} />.
      </span>
    </li>
  );
}

export function CodeFacts({ task, hasLink = true }: { task: Task; hasLink?: boolean }): VNode | null {
  const { code, merged } = task;
  if (!code) return null;
  const { branch, base, uncommitted } = code;
  const isReported = task.state === "reported";
  return (
    <div class={`row wrap ${styles.code}`}>
      <ul class={`grow ${styles.facts}`} aria-label="Code">
        <li class={styles.fact}>
          <GitBranch class="muted" />
          <span>
            <Commit id={code.commit} />
            {branch && [" on ", <Branch name={branch} />]}
            {base && base !== branch && [", from ", <Branch name={base} />]} · {counted(code.file_count, "file")} <Counts {...code} />
          </span>
        </li>
        {merged && (
          <li class={`good ${styles.fact}`}>
            <GitMerge />
            <span>
              Merged into <Branch name={merged.base} /> as <Commit id={merged.commit} />. Nothing was pushed.
            </span>
          </li>
        )}
        {isReported && <Mergeability code={code} />}
        {isReported && uncommitted > 0 && <Warning>It leaves out uncommitted changes to {counted(uncommitted, "path")}.</Warning>}
        {isReported && <Overlaps task={task} code={code} />}
      </ul>
      {hasLink && code.file_count > 0 && (
        <a class="button" href={changesHref(task.board, task.ref)}>
          <FileDiffIcon /> {isReported ? "Review the changes" : "See the changes"}
        </a>
      )}
    </div>
  );
}
