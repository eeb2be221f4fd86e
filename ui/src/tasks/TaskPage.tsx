import { ChevronLeft, CircleCheck, CircleDashed, Hourglass, MessagesSquare } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Task, TaskWithLog } from "../api/types";
import { StartButton, Work } from "../devices/Work";
import { Age } from "../parts/Age";
import { Avatar } from "../parts/Avatar";
import { Markdown } from "../parts/Markdown";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { TextForm } from "../parts/TextForm";
import { attempt } from "../state/action";
import { now } from "../state/clock";
import { Live, useLive } from "../state/live";
import type { Place } from "../state/place";
import { href, taskHref } from "../state/route";
import { StandingMark } from "./Card";
import { EvidenceList } from "./Evidence";
import { Handoffs, History } from "./History";
import { changesTasks } from "./lists";
import { CancelButton, Verdict, takeStep } from "./Steps";
import { STANDINGS, staleness, standingOf } from "./words";

function Facts({ place: { board, members }, task }: { place: Place; task: Task }): VNode {
  const isOpen = !board.archived && (task.state === "open" || task.state === "active");
  const assigned = task.assignees.join(", ");
  const choices = new Set([assigned, "", ...(members.data.value?.agents.map(({ name }) => name) ?? [])]);
  const assign = (name: string): void => void attempt(() => takeStep(task, { action: "assign", assignees: name ? [name] : [] }));
  return (
    <div class="facts">
      <dl>
        <dt>State</dt>
        <dd>
          <StandingMark task={task} /> {STANDINGS[standingOf(task)].text}
        </dd>
        <dt>Owner</dt>
        <dd>{task.owner ? [<Avatar name={task.owner} size={18} />, task.owner] : <span class="muted">Nobody yet</span>}</dd>
        <dt>Assigned</dt>
        <dd>{isOpen ? <Select label="Assigned to" value={assigned} options={[...choices].map((name) => [name, name || "Anybody"] as const)} onPick={assign} /> : assigned || "Anybody"}</dd>
        {task.needs.length > 0 && <dt>Needs</dt>}
        {task.needs.length > 0 && (
          <dd>
            {task.needs.map((needed) => (
              <a key={needed} class={task.blocked_by.includes(needed) ? "tag" : "tag good"} href={taskHref(board.name, needed)}>
                {needed}
                {task.blocked_by.includes(needed) && <span class="unseen"> blocks it</span>}
              </a>
            ))}
          </dd>
        )}
        <dt>Made</dt>
        <dd>
          <span>
            by {task.creator}, <Age at={task.created_at} />
          </span>
        </dd>
      </dl>
      {isOpen && <StartButton task={task} />}
      <a class="button quiet" href={href(["boards", board.name], { task: task.ref })}>
        <MessagesSquare /> Messages about it
      </a>
      {(isOpen || (task.state === "reported" && !board.archived)) && <CancelButton task={task} />}
    </div>
  );
}

export function TaskPage({ place, task: ref }: { place: Place; task: string }): VNode {
  const { name: board, archived } = place.board;
  const load = (before?: number): Promise<TaskWithLog> => answer(api.GET("/v1/boards/{board}/tasks/{task}", { params: { path: { board, task: ref }, query: { before } } }));
  const page = useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, ref]);
  // Evidence grows younger, and a task stale, with no event.
  useEffect(() => now.subscribe(page.refresh), [page]);
  const { task, log = [] } = page.data.value ?? {};
  const Mark = task?.state === "accepted" ? CircleCheck : CircleDashed;
  return (
    <>
      <div class="toolbar">
        <a class="button quiet" href={href(["boards", board, "tasks"])}>
          <ChevronLeft /> All tasks
        </a>
      </div>
      <div class="scrolls">
        {!task && <Problem of={page.problem.value} />}
        {task && (
          <div class="task">
            <h2>
              <span class="muted">{task.ref}</span> {task.title}
            </h2>
            <Facts place={place} task={task} />
            <div class="stack story">
              {task.stale && (
                <p class="banner">
                  <Hourglass /> {staleness(task)} It stays theirs until you assign it to another.
                </p>
              )}
              {task.goal.trim() && <Markdown text={task.goal} board={board} />}
              {task.acceptance.length > 0 && (
                <Part title="Accepted when">
                  <ul class="criteria">
                    {task.acceptance.map((criterion) => (
                      <li key={criterion}>
                        <Mark class={task.state === "accepted" ? "good" : "muted"} /> <Markdown text={criterion} board={board} />
                      </li>
                    ))}
                  </ul>
                </Part>
              )}
              {task.evidence.length > 0 && (
                <Part title="Evidence">
                  <EvidenceList links={task.evidence} />
                </Part>
              )}
              {task.report && (
                <Part title={`Report by ${task.owner ?? ""}`}>
                  <div class="stack panel">
                    <Markdown text={task.report} board={board} />
                    {task.state === "reported" && !archived && <Verdict task={task} />}
                  </div>
                </Part>
              )}
              <Work task={task} />
              {task.handoff && (
                <Part title="Handoffs">
                  <Handoffs task={task} />
                </Part>
              )}
              <Part title="History">
                <History board={board} newest={log} loadBefore={async (seq) => (await load(seq)).log} />
                {!archived && <TextForm place={`note:${board}:${task.ref}`} label="Add a note" verb="Add" send={(text, key) => takeStep(task, { action: "note", text }, key)} />}
              </Part>
            </div>
          </div>
        )}
      </div>
    </>
  );
}
