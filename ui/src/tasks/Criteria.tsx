import { CircleCheck, CircleDashed } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { ExactTextButton, FORMATTING_CHARACTERS } from "../markdown/ExactText";
import { Markdown } from "../markdown/Markdown";
import styles from "./Criteria.module.css";

export function Criteria({ task }: { task: Task }): VNode {
  const exactText = task.acceptance.join("\n");
  return (
    <div>
      <ul aria-label="Criteria">
        {task.acceptance.map((criterion) => (
          <li key={criterion} class={styles.criterion}>
            {task.state === "accepted" ? <CircleCheck class="good" /> : <CircleDashed class="muted" />}
            <Markdown text={criterion} board={task.board} />
          </li>
        ))}
      </ul>
      {FORMATTING_CHARACTERS.test(exactText) && <ExactTextButton text={exactText} />}
    </div>
  );
}
