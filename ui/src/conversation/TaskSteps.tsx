// The steps of tasks, between the messages that they came between.
import { ListChecks } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Log, LogEntry } from "../api/types";
import { Dialog, dialog } from "../parts/Dialog";
import { attributed } from "../parts/sender";
import { counted } from "../parts/wording";
import { dayOf, momentOf, timeOf } from "../state/clock";
import { Live, useLatest, useLive } from "../state/live";
import { taskHref } from "../state/route";
import { changesTasks } from "../tasks/lists";
import type { Feed } from "./feed";
import styles from "./TaskSteps.module.css";

const MAX_STEPS = 200;
/** A longer run is cut to its end, so that steps never crowd the messages off the screen. */
const SHOWN_IN_A_RUN = 3;
const LONGEST_WORDS = 200;

/** The newest steps up to the end of what `feed` holds. None under a filter that is about messages alone. */
export function useTaskSteps({ board, filter, range }: Feed): Log | undefined {
  const { task, ...others } = filter;
  const isWanted = range.value !== undefined && !Object.values(others).some(Boolean);
  const before = range.value?.hasNewer ? range.value.messages.at(-1)?.seq.toString() : undefined;
  const params = { path: { board }, query: { steps: true, task, before, limit: MAX_STEPS } };
  const load = async (): Promise<Log> => (isWanted ? dataOf(api.GET("/v1/boards/{board}/log", { params })) : { events: [] });
  const log = useLatest(useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, task, before, isWanted]));
  return isWanted ? log : undefined;
}

export function stepsBetween(log: Log | undefined, after: number, before: number): LogEntry[] {
  return log?.events.filter(({ position }) => Number(position) > after && Number(position) < before) ?? [];
}

function Step({ board, step: { at, by, sender, task, text } }: { board: string; step: LogEntry }): VNode {
  const [sentence = "", ...words] = text.split("\n");
  return (
    <li>
      <a class={styles.step} href={taskHref(board, task ?? "")}>
        <ListChecks />
        <span class="clipped">
          <span class={styles.sentence}>{sentence.replace(`@${by}`, attributed(by, sender)).replaceAll("@", "")}</span>
          {words.length > 0 && ` “${words.join(" ").slice(0, LONGEST_WORDS)}”`}
        </span>
        <time dateTime={at} title={momentOf(at)}>
          {dayOf(at) === "Today" ? timeOf(at) : momentOf(at)}
        </time>
      </a>
    </li>
  );
}

function StepList({ board, steps }: { board: string; steps: LogEntry[] }): VNode {
  return (
    <ul aria-label="Task steps">
      {steps.map((step) => (
        <Step key={step.position} board={board} step={step} />
      ))}
    </ul>
  );
}

/** `isCut` says that the run may have begun before the first of `steps`. */
export function TaskSteps({ board, steps, isCut }: { board: string; steps: LogEntry[]; isCut: boolean }): VNode | null {
  if (steps.length === 0) return null;
  const earlierCount = steps.length - SHOWN_IN_A_RUN;
  const showAll = (): void => {
    dialog.value = (
      <Dialog title="Task steps">
        <StepList board={board} steps={steps} />
      </Dialog>
    );
  };
  return (
    <div class={styles.run}>
      {isCut && (
        <p class={`muted ${styles.earlier}`}>
          For task steps before these, run <code>aboard log --board {board}</code>
        </p>
      )}
      {earlierCount > 0 && (
        <button type="button" class={`link ${styles.earlier}`} onClick={showAll}>
          {counted(earlierCount, "earlier step")}
        </button>
      )}
      <StepList board={board} steps={steps.slice(-SHOWN_IN_A_RUN)} />
    </div>
  );
}
