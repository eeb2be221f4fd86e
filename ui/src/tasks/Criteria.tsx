import { CircleCheck, CircleDashed } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import styles from "./Criteria.module.css";

export function Criteria({ task }: { task: Task }): VNode {
  return (
    <ul aria-label="Criteria">
      {task.acceptance.map((criterion) => (
        <li key={criterion} class={styles.criterion}>
          {task.state === "accepted" ? <CircleCheck class="good" /> : <CircleDashed class="muted" />}
          <Markdown text={criterion} board={task.board} />
        </li>
      ))}
    </ul>
  );
}
