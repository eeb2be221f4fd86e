import { CircleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Refusal } from "../api/client";
import type { Code } from "../api/types";
import styles from "./Problem.module.css";

/** The hints of these errors name a command that lists what this page already shows, or a flag for which it has a button. */
const NEEDS_NO_HINT: Code[] = [
  "member_not_found",
  "message_not_found",
  "task_not_found",
  "task_changed",
  "task_wrong_state",
  "dependency_cycle",
];

interface Props {
  of: Refusal;
  /** The refusal came from a command on the person's machine, so its hint is about nothing on this page. */
  isHintNeeded?: boolean;
}

function Hint({ of: { code, hint }, isHintNeeded }: Props): ComponentChildren {
  if (!isHintNeeded && (NEEDS_NO_HINT.includes(code) || hint.includes("/v1/"))) return null;
  if (!hint.startsWith("aboard ")) return hint;
  return (
    <>
      In a terminal: <code>{hint}</code>
    </>
  );
}

/** What went wrong, and what to do about it. */
export function RefusalText({ of, isHintNeeded }: Props): VNode {
  return (
    <span>
      {of.message} <Hint of={of} isHintNeeded={isHintNeeded} />
    </span>
  );
}

export function Problem({ of, isHintNeeded }: Partial<Props>): VNode | null {
  if (!of) return null;
  return (
    <p class={styles.problem} role="alert">
      <CircleAlert />
      <RefusalText of={of} isHintNeeded={isHintNeeded} />
    </p>
  );
}
