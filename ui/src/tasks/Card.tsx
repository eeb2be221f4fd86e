import { Hourglass } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { taskHref } from "../state/route";
import { PipelineTag } from "./Evidence";
import { STANDINGS, staleness, standingOf } from "./words";

export function StandingMark({ task }: { task: Task }): VNode {
  const standing = standingOf(task);
  const { Icon, text } = STANDINGS[standing];
  return <Icon class={`standing ${standing}`} role="img" aria-label={text} />;
}

export function Card({ task, isBrief }: { task: Task; isBrief?: boolean }): VNode {
  const hands = task.owner ? [task.owner] : task.assignees;
  const tested = task.evidence.findLast(({ observed }) => observed?.pipeline);
  const isBlocked = standingOf(task) === "blocked";
  return (
    <a class="card" href={taskHref(task.board, task.ref)}>
      <span class="row muted small">
        <StandingMark task={task} /> <span class="grow">{task.ref}</span>
        <span class="clipped">{hands.join(", ")}</span>
        {hands[0] && <Avatar name={hands[0]} size={18} />}
      </span>
      <span class="title">{task.title}</span>
      {!isBrief && (isBlocked || tested || task.stale) && (
        <span class="row wrap">
          {isBlocked && <span class="tag">Waits for {task.blocked_by.length > 3 ? `${task.blocked_by.length} tasks` : task.blocked_by.join(", ")}</span>}
          {tested && <PipelineTag link={tested} />}
          {task.stale && (
            <span class="tag warn" title={staleness(task)}>
              <Hourglass /> Stale
            </span>
          )}
        </span>
      )}
    </a>
  );
}
