import { Ban, ChevronLeft, Hourglass, Link, type LucideIcon, MessagesSquare, Pencil, RotateCcw, UserRoundPlus } from "lucide-preact";
import type { VNode } from "preact";
import type { Task, TaskSummary, TaskWithLog } from "../api/types";
import { CodeFacts } from "../code/CodeFacts";
import { DeviceButtons, WorkOnDevices } from "../devices/Work";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { Avatar } from "../parts/Avatar";
import { dialog } from "../parts/Dialog";
import { TitledSection } from "../parts/TitledSection";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { attributed } from "../parts/sender";
import { TextForm } from "../parts/TextForm";
import type { OpenBoard } from "../state/openBoard";
import { href } from "../state/route";
import { Criteria } from "./Criteria";
import { EvidenceList } from "./Evidence";
import { Handoffs } from "./Handoffs";
import { History } from "./History";
import { lastTasksHref, loadTask, useTask } from "./lists";
import { PRIORITIES, priorityOf } from "./priority";
import { AddLinkDialog, AssignDialog, CancelDialog, RemoveLinkDialog, ReopenDialog } from "./StepDialogs";
import { takeStep } from "./takeStep";
import { Verdict } from "./Verdict";
import { EditTask } from "./TaskForm";
import { StandingIcon, TaskLine } from "./TaskLine";
import styles from "./TaskPage.module.css";
import { STANDINGS, staleness, standingOf } from "./standing";

function DialogButton({ icon: Icon, text, opens }: { icon: LucideIcon; text: string; opens: VNode }): VNode {
  return (
    <button type="button" class="button quiet" onClick={() => (dialog.value = opens)}>
      <Icon /> {text}
    </button>
  );
}

function isUnfinished({ board }: OpenBoard, { state }: Task): boolean {
  return !board.archived && state !== "accepted" && state !== "cancelled";
}

function Facts({ openBoard, task }: { openBoard: OpenBoard; task: Task }): VNode {
  const mayChange = isUnfinished(openBoard, task) && task.state !== "reported";
  const mayReopen = !openBoard.board.archived && !isUnfinished(openBoard, task);
  const editors = task.editors?.map(({ name, sender }) => attributed(name, sender)) ?? [];
  const isOwnedByPerson = openBoard.members.data.value?.people.includes(task.owner ?? "");
  return (
    <section class={styles.facts} aria-label="Facts">
      <dl>
        <dt>State</dt>
        <dd>
          <StandingIcon task={task} /> {STANDINGS[standingOf(task)].text}
        </dd>
        <dt>Priority</dt>
        <dd>{PRIORITIES[priorityOf(task)]}</dd>
        <dt>Claimed by</dt>
        <dd>
          {task.owner ? [<Avatar name={task.owner} isPerson={isOwnedByPerson} size={18} />, task.owner] : <span class="muted">Nobody</span>}
        </dd>
        <dt>Assigned</dt>
        <dd>{task.assignees.join(", ") || <span class="muted">Anybody</span>}</dd>
        <dt>Made</dt>
        <dd>
          <span>
            by {attributed(task.creator, task.sender)}, <Age at={task.created_at} />
          </span>
        </dd>
        {editors.length > 0 && [<dt>Edited</dt>, <dd>by {editors.join(", ")}</dd>]}
      </dl>
      {mayChange && <DialogButton icon={Pencil} text="Edit…" opens={<EditTask task={task} />} />}
      {mayChange && <DialogButton icon={UserRoundPlus} text="Assign…" opens={<AssignDialog openBoard={openBoard} task={task} />} />}
      {mayChange && <DeviceButtons task={task} />}
      {isUnfinished(openBoard, task) && <DialogButton icon={Link} text="Add a link…" opens={<AddLinkDialog task={task} />} />}
      <a class="button quiet" href={href(["boards", task.board], { task: task.ref })}>
        <MessagesSquare /> Messages about it
      </a>
      {mayReopen && <DialogButton icon={RotateCcw} text="Reopen…" opens={<ReopenDialog task={task} />} />}
      {isUnfinished(openBoard, task) && <DialogButton icon={Ban} text="Cancel the task…" opens={<CancelDialog task={task} />} />}
    </section>
  );
}

function Related({ title, board, tasks = [] }: { title: string; board: string; tasks: TaskSummary[] | undefined }): VNode | null {
  if (tasks.length === 0) return null;
  return (
    <TitledSection title={title}>
      <ul aria-label={title}>
        {tasks.map((task) => (
          <li key={task.ref}>
            <TaskLine board={board} task={task} />
          </li>
        ))}
      </ul>
    </TitledSection>
  );
}

function Details({ openBoard, page: { task, log, dependencies, dependants } }: { openBoard: OpenBoard; page: TaskWithLog }): VNode {
  const { name: board, archived } = openBoard.board;
  const removeLink = (url: string): void => void (dialog.value = <RemoveLinkDialog task={task} url={url} />);
  return (
    <div class={`stack ${styles.story}`}>
      {task.stale && (
        <p class="banner inset">
          <Hourglass /> {staleness(task)} It stays theirs until you assign it to another.
        </p>
      )}
      {task.goal.trim() && <MarkdownWithExactText text={task.goal} board={board} />}
      {task.acceptance.length > 0 && (
        <TitledSection title="Accepted when">
          <Criteria task={task} />
        </TitledSection>
      )}
      {task.evidence.length > 0 && (
        <TitledSection title="Evidence">
          <EvidenceList links={task.evidence} onRemove={isUnfinished(openBoard, task) ? removeLink : undefined} />
        </TitledSection>
      )}
      {task.report && (
        <TitledSection title={`Report by ${attributed(task.owner ?? "", task.report_sender)}`}>
          <div class="stack panel">
            <MarkdownWithExactText text={task.report} board={board} />
            <CodeFacts task={task} />
            {task.state === "reported" && !archived && <Verdict task={task} />}
          </div>
        </TitledSection>
      )}
      {!task.report && task.code && (
        <TitledSection title="Code, as last reported">
          <CodeFacts task={task} />
        </TitledSection>
      )}
      <Related title="Waits for" board={board} tasks={dependencies} />
      <Related title="Needed by" board={board} tasks={dependants} />
      <WorkOnDevices task={task} />
      {task.handoff && (
        <TitledSection title="Handoffs">
          <Handoffs task={task} />
        </TitledSection>
      )}
      <TitledSection title="History">
        <History board={board} newest={log} loadBefore={async (seq) => (await loadTask(board, task.ref, seq)).log} />
        {!archived && (
          <TextForm
            draftKey={`note:${board}:${task.ref}`}
            label="Add a note"
            verb="Add"
            send={(text, attempt) => takeStep(task, { action: "note", text }, attempt)}
          />
        )}
      </TitledSection>
    </div>
  );
}

export function TaskPage({ openBoard, task: ref }: { openBoard: OpenBoard; task: string }): VNode {
  const board = openBoard.board.name;
  const live = useTask(board, ref);
  const page = live.data.value;
  return (
    <>
      <div class="toolbar">
        <a class="button quiet" href={lastTasksHref(board)}>
          <ChevronLeft /> All tasks
        </a>
      </div>
      <Scroller positionKey={`task:${board}:${ref}`} label="The task">
        {!page && <Problem of={live.problem.value} />}
        {page && (
          <div class={styles.task}>
            <h2 class={styles.title}>
              <span class="muted">{page.task.ref}</span> {page.task.title}
            </h2>
            <Facts openBoard={openBoard} task={page.task} />
            <Details openBoard={openBoard} page={page} />
          </div>
        )}
      </Scroller>
    </>
  );
}
