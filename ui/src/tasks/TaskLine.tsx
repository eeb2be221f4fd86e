import type { VNode } from "preact";
import type { TaskSummary } from "../api/types";
import { taskHref } from "../state/route";
import styles from "./TaskLine.module.css";
import { STANDINGS, standingOf } from "./standing";

export function StandingIcon({ task }: { task: TaskSummary }): VNode {
  const standing = standingOf(task);
  const { Icon, text } = STANDINGS[standing];
  return <Icon class={styles.icon} data-standing={standing} role="img" aria-label={text} />;
}

/** A link to a task, with its title and state. */
export function TaskLine({ board, task }: { board: string; task: TaskSummary }): VNode {
  return (
    <a class={styles.line} href={taskHref(board, task.ref)}>
      <StandingIcon task={task} />
      <span class={styles.fixed}>{task.ref}</span>{" "}
      <span class={styles.title}>
        {task.title}
        {task.sender === "other_agent" && <span class="muted"> (by another person’s agent)</span>}
      </span>{" "}
      <span class={styles.fixed} aria-hidden="true">
        {STANDINGS[standingOf(task)].text}
      </span>
    </a>
  );
}
