import { Ban, ChevronLeft, Hourglass, Link, type LucideIcon, MessagesSquare, Pencil, UserRoundPlus } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { Task, TaskSummary, TaskWithLog } from "../api/types";
import { DeviceButtons, Work } from "../devices/Work";
import { Written } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { Avatar } from "../parts/Avatar";
import { dialog } from "../parts/Dialog";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { TextForm } from "../parts/TextForm";
import { Live, useClockRefresh, useLive } from "../state/live";
import type { Place } from "../state/place";
import { href } from "../state/route";
import { Criteria } from "./Criteria";
import { EvidenceList } from "./Evidence";
import { Handoffs, History } from "./History";
import { changesTasks, lastTasksHref } from "./lists";
import { Assigning, Cancelling, Linking, Unlinking, Verdict, takeStep } from "./Steps";
import { EditTask } from "./TaskForm";
import { StandingMark, TaskLine } from "./TaskLine";
import styles from "./TaskPage.module.css";
import { STANDINGS, staleness, standingOf } from "./words";

function Opener({ icon: Icon, text, opens }: { icon: LucideIcon; text: string; opens: VNode }): VNode {
  return (
    <button type="button" class="button quiet" onClick={() => (dialog.value = opens)}>
      <Icon /> {text}
    </button>
  );
}

function isUnfinished({ board }: Place, { state }: Task): boolean {
  return !board.archived && state !== "accepted" && state !== "cancelled";
}

function Facts({ place, task }: { place: Place; task: Task }): VNode {
  const mayChange = isUnfinished(place, task) && task.state !== "reported";
  const isOwnedByPerson = place.members.data.value?.people.includes(task.owner ?? "");
  return (
    <section class={styles.facts} aria-label="Facts">
      <dl>
        <dt>State</dt>
        <dd>
          <StandingMark task={task} /> {STANDINGS[standingOf(task)].text}
        </dd>
        <dt>Claimed by</dt>
        <dd>
          {task.owner ? [<Avatar name={task.owner} isPerson={isOwnedByPerson} size={18} />, task.owner] : <span class="muted">Nobody</span>}
        </dd>
        <dt>Assigned</dt>
        <dd>{task.assignees.join(", ") || <span class="muted">Anybody</span>}</dd>
        <dt>Made</dt>
        <dd>
          <span>
            by {task.creator}, <Age at={task.created_at} />
          </span>
        </dd>
      </dl>
      {mayChange && <Opener icon={Pencil} text="Edit…" opens={<EditTask task={task} />} />}
      {mayChange && <Opener icon={UserRoundPlus} text="Assign…" opens={<Assigning place={place} task={task} />} />}
      {mayChange && <DeviceButtons task={task} />}
      {isUnfinished(place, task) && <Opener icon={Link} text="Add a link…" opens={<Linking task={task} />} />}
      <a class="button quiet" href={href(["boards", task.board], { task: task.ref })}>
        <MessagesSquare /> Messages about it
      </a>
      {isUnfinished(place, task) && <Opener icon={Ban} text="Cancel the task…" opens={<Cancelling task={task} />} />}
    </section>
  );
}

function Related({ title, board, tasks = [] }: { title: string; board: string; tasks: TaskSummary[] | undefined }): VNode | null {
  if (tasks.length === 0) return null;
  return (
    <Part title={title}>
      <ul aria-label={title}>
        {tasks.map((task) => (
          <li key={task.ref}>
            <TaskLine board={board} task={task} />
          </li>
        ))}
      </ul>
    </Part>
  );
}

function loadTask(board: string, task: string, before?: number): Promise<TaskWithLog> {
  return answer(api.GET("/v1/boards/{board}/tasks/{task}", { params: { path: { board, task }, query: { before } } }));
}

function Story({ place, page: { task, log, dependencies, dependants } }: { place: Place; page: TaskWithLog }): VNode {
  const { name: board, archived } = place.board;
  const removeLink = (url: string): void => void (dialog.value = <Unlinking task={task} url={url} />);
  return (
    <div class={`stack ${styles.story}`}>
      {task.stale && (
        <p class="banner inset">
          <Hourglass /> {staleness(task)} It stays theirs until you assign it to another.
        </p>
      )}
      {task.goal.trim() && <Written text={task.goal} board={board} />}
      {task.acceptance.length > 0 && (
        <Part title="Accepted when">
          <Criteria task={task} />
        </Part>
      )}
      {task.evidence.length > 0 && (
        <Part title="Evidence">
          <EvidenceList links={task.evidence} onRemove={isUnfinished(place, task) ? removeLink : undefined} />
        </Part>
      )}
      {task.report && (
        <Part title={`Report by ${task.owner ?? ""}`}>
          <div class="stack panel">
            <Written text={task.report} board={board} />
            {task.state === "reported" && !archived && <Verdict task={task} />}
          </div>
        </Part>
      )}
      <Related title="Waits for" board={board} tasks={dependencies} />
      <Related title="Needed by" board={board} tasks={dependants} />
      <Work task={task} />
      {task.handoff && (
        <Part title="Handoffs">
          <Handoffs task={task} />
        </Part>
      )}
      <Part title="History">
        <History board={board} newest={log} loadBefore={async (seq) => (await loadTask(board, task.ref, seq)).log} />
        {!archived && (
          <TextForm
            place={`note:${board}:${task.ref}`}
            label="Add a note"
            verb="Add"
            send={(text, attempt) => takeStep(task, { action: "note", text }, attempt)}
          />
        )}
      </Part>
    </div>
  );
}

export function TaskPage({ place, task: ref }: { place: Place; task: string }): VNode {
  const board = place.board.name;
  const live = useLive(
    () =>
      new Live(
        () => loadTask(board, ref),
        (update) => changesTasks(board, update),
      ),
    [board, ref],
  );
  // Evidence grows younger, and a task stale, with no event.
  useClockRefresh(live);
  const page = live.data.value;
  return (
    <>
      <div class="toolbar">
        <a class="button quiet" href={lastTasksHref(board)}>
          <ChevronLeft /> All tasks
        </a>
      </div>
      <Scroller place={`task:${board}:${ref}`} label="The task">
        {!page && <Problem of={live.problem.value} />}
        {page && (
          <div class={styles.task}>
            <h2 class={styles.title}>
              <span class="muted">{page.task.ref}</span> {page.task.title}
            </h2>
            <Facts place={place} task={page.task} />
            <Story place={place} page={page} />
          </div>
        )}
      </Scroller>
    </>
  );
}
