import { GitMerge, Hourglass } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { taskHref } from "../state/route";
import styles from "./Card.module.css";
import { PipelineTag, worstLink } from "./Evidence";
import { NORMAL_PRIORITY, PRIORITIES, priorityOf } from "./priority";
import { StandingIcon } from "./TaskLine";
import { staleness, standingOf } from "./standing";

const PRIORITY_TONES = ["bad", "warn"];

export function Card({ task, isBrief }: { task: Task; isBrief?: boolean }): VNode {
  const holders = task.owner ? [task.owner] : task.assignees;
  const worst = worstLink(task.evidence);
  const isBlocked = standingOf(task) === "blocked";
  const priority = priorityOf(task);
  const showsPriority = priority !== NORMAL_PRIORITY && task.state !== "accepted" && task.state !== "cancelled";
  const hasTags = [isBlocked, showsPriority, worst, task.stale, task.merged].some(Boolean);
  return (
    <a class={styles.card} href={taskHref(task.board, task.ref)}>
      <span class="row muted small">
        <StandingIcon task={task} /> <span class={styles.number}>{task.ref}</span>
        <span class="clipped">{holders.join(", ")}</span>
        {holders[0] && <Avatar name={holders[0]} size={18} />}
      </span>
      <span class={styles.title}>{task.title}</span>
      {!isBrief && hasTags && (
        <span class="row wrap">
          {showsPriority && <span class={`tag ${PRIORITY_TONES[priority] ?? ""}`}>{PRIORITIES[priority]} priority</span>}
          {task.merged && (
            <span class="tag good">
              <GitMerge /> Merged
            </span>
          )}
          {isBlocked && (
            <span class="tag">Waits for {task.blocked_by.length > 2 ? `${task.blocked_by.length} tasks` : task.blocked_by.join(", ")}</span>
          )}
          {worst && <PipelineTag link={worst} />}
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
