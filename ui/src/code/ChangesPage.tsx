// The page on which a task's code is read, and then accepted or sent back.
import { useSignal } from "@preact/signals";
import { ChevronLeft, FileDiff, RefreshCw } from "lucide-preact";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Task, TaskWithLog } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { attributed } from "../parts/sender";
import { TitledSection } from "../parts/TitledSection";
import type { OpenBoard } from "../state/openBoard";
import { taskHref } from "../state/route";
import { Criteria } from "../tasks/Criteria";
import { useTask } from "../tasks/lists";
import { STANDINGS, standingOf } from "../tasks/standing";
import { StandingIcon } from "../tasks/TaskLine";
import { Verdict } from "../tasks/Verdict";
import { Changes } from "./Changes";
import styles from "./ChangesPage.module.css";
import { CodeFacts } from "./CodeFacts";

/** The task with the commit that the person began to read. A report of another waits until they ask for it. */
function useTaskBeingRead(latest: Task): { task: Task; showLatest?: () => void } {
  const held = useRef(latest);
  const wantedCommit = useSignal<string>();
  const [commit, heldCommit] = [latest.code?.commit, held.current.code?.commit];
  const isWanted = commit === wantedCommit.value;
  if (!commit || !heldCommit || commit === heldCommit || isWanted) held.current = latest;
  return { task: held.current, showLatest: held.current === latest ? undefined : () => (wantedCommit.value = commit) };
}

/** Why a task is with its owner again, which after "Accept and merge" may be a conflict or a failed check. */
function SentBack({ page: { task, log } }: { page: TaskWithLog }): VNode | null {
  const last = log.findLast(({ action }) => action === "reject" || action === "done");
  if (task.state !== "active" || last?.action !== "reject") return null;
  return (
    <TitledSection title={`Sent back to ${task.owner ?? "its owner"}`}>
      <div class="panel">
        <MarkdownWithExactText text={last.text} board={task.board} />
      </div>
    </TitledSection>
  );
}

function Content({ page, isArchived }: { page: TaskWithLog; isArchived: boolean }): VNode {
  const { task, showLatest } = useTaskBeingRead(page.task);
  const { board, ref, code } = task;
  const isUnderReview = task.state === "reported" && !isArchived;
  if (!code) return <Empty icon={FileDiff} title={`No code is reported for ${ref}`} />;
  return (
    <>
      <Scroller positionKey={`changes:${board}:${ref}:${code.commit}:${task.state}`} label="The changes">
        <div class={`stack ${styles.page}`}>
          <h2 class={styles.title}>{task.title}</h2>
          <SentBack page={page} />
          {task.report && (
            <TitledSection title={`Report by ${attributed(task.owner ?? "its owner", task.report_sender)}`}>
              <MarkdownWithExactText text={task.report} board={board} />
            </TitledSection>
          )}
          {task.acceptance.length > 0 && (
            <TitledSection title="Accepted when">
              <Criteria task={task} />
            </TitledSection>
          )}
          <CodeFacts task={task} hasLink={false} />
          <Changes task={task} code={code} mayComment={isUnderReview} />
        </div>
      </Scroller>
      {showLatest && (
        <p class="banner" role="alert">
          <RefreshCw /> <span class="grow">Another commit has been reported since you opened this one.</span>
          <button type="button" class="button" onClick={showLatest}>
            Show it
          </button>
        </p>
      )}
      {isUnderReview && !showLatest && (
        <section class={styles.verdict} aria-label="Your verdict">
          <Verdict task={task} />
        </section>
      )}
    </>
  );
}

export function ChangesPage({ openBoard: { board }, task: ref }: { openBoard: OpenBoard; task: string }): VNode {
  const live = useTask(board.name, ref);
  const page = live.data.value;
  return (
    <>
      <div class="toolbar">
        <a class="button quiet" href={taskHref(board.name, ref)}>
          <ChevronLeft /> Back to {ref.toUpperCase()}
        </a>
        {page && (
          <p class={`row ${styles.state}`}>
            <StandingIcon task={page.task} /> {STANDINGS[standingOf(page.task)].text}
          </p>
        )}
      </div>
      {page ? <Content page={page} isArchived={board.archived} /> : <Problem of={live.problem.value} />}
    </>
  );
}
