// Making a task, and editing one.
import type { VNode } from "preact";
import { Refusal, api, dataOf, idempotencyHeader } from "../api/client";
import type { Task } from "../api/types";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { type Draft, draftAt } from "../state/draft";
import type { OpenBoard } from "../state/openBoard";
import { NORMAL_PRIORITY, PRIORITIES, priorityOf } from "./priority";

interface TaskText {
  title: string;
  goal: string;
  /** One criterion on each line. */
  acceptance: string;
  needs: string;
  priority: string;
}

/** One criterion for each line. One of the `existing` criteria that is still there unchanged stays whole, even if it has several. */
function criteriaIn(text: string, existing: string[] = []): string[] {
  const longestFirst = existing.toSorted((a, b) => b.length - a.length);
  const criteria: string[] = [];
  let rest = `${text}\n`;
  while (rest) {
    const unchanged = longestFirst.find((criterion) => rest.startsWith(`${criterion}\n`));
    const line = rest.slice(0, rest.indexOf("\n"));
    // A pasted list brings its bullets and checkboxes along.
    criteria.push(unchanged ?? line.replace(/^\s*[-*•] (\[[ x]\] )?/, "").trim());
    rest = rest.slice((unchanged ?? line).length + 1);
  }
  return criteria.filter(Boolean);
}

function tasksIn(text: string): string[] {
  const words = text.split(/[\s,;]+/).filter(Boolean);
  return words.map((word) => {
    const number = /^(?:T-?)?([1-9]\d{0,8})$/i.exec(word)?.[1];
    if (!number) throw new Refusal("invalid_request", `“${word}” is not a task’s number.`, "Write them like this: T-1, T-2.");
    return `T-${number}`;
  });
}

function TaskTextFields({ draft }: { draft: Pick<Draft<TaskText>, "value" | "change"> }): VNode {
  return (
    <>
      <Field label="Title" draft={draft} name="title" required autoFocus />
      <Field label="Goal" draft={draft} name="goal" isMultiline />
      <Field label="Accepted when" draft={draft} name="acceptance" isMultiline placeholder="One criterion on each line" />
      <Field label="Waits for" draft={draft} name="needs" placeholder="Other tasks, such as T-1, T-2" />
      <label class="labelled">
        Priority
        <select
          class="field"
          value={draft.value.priority}
          onChange={({ currentTarget }) => draft.change({ priority: currentTarget.value })}
        >
          {PRIORITIES.map((name, number) => (
            <option key={name} value={number}>
              {name}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

export function NewTask({ openBoard: { board, members } }: { openBoard: OpenBoard }): VNode {
  const blank = { title: "", goal: "", acceptance: "", needs: "", priority: String(NORMAL_PRIORITY), assignee: "" };
  const draft = draftAt(`new-task:${board.name}`, blank);
  const agents = members.data.value?.agents.map(({ name }) => name) ?? [];
  const choices = new Set(["", ...agents, draft.value.assignee]);
  const submit = async (): Promise<string> => {
    const { title, goal, acceptance, needs, priority, assignee } = draft.value;
    const assignees = assignee ? [assignee] : [];
    const body = { title, goal, acceptance: criteriaIn(acceptance), needs: tasksIn(needs), priority: Number(priority), assignees };
    const params = { path: { board: board.name }, header: idempotencyHeader(draft.attempt(), body) };
    const { task } = await dataOf(api.POST("/v1/boards/{board}/tasks", { params, body }));
    draft.clear();
    return `Made ${task.ref}`;
  };
  return (
    <FormDialog title="New task" verb="Make the task" submit={submit} discard={draft.clear}>
      <TaskTextFields draft={draft} />
      <label class="labelled">
        Assign to
        <select
          class="field"
          value={draft.value.assignee}
          onChange={({ currentTarget }) => draft.change({ assignee: currentTarget.value })}
        >
          {[...choices].map((name) => (
            <option key={name} value={name}>
              {name || "Anybody"}
            </option>
          ))}
        </select>
      </label>
    </FormDialog>
  );
}

export function EditTask({ task }: { task: Task }): VNode {
  const current = {
    title: task.title,
    goal: task.goal,
    acceptance: task.acceptance.join("\n"),
    needs: task.needs.join(", "),
    priority: String(priorityOf(task)),
  };
  const draft = draftAt(`edit-task:${task.board}:${task.ref}`, current);
  const submit = async (): Promise<string> => {
    // Only what the person has changed is sent, so that another's edit of another field stays.
    const { title, goal, acceptance, needs, priority } = draft.changes;
    const body = {
      title,
      goal,
      acceptance: acceptance === undefined ? undefined : criteriaIn(acceptance, task.acceptance),
      needs: needs === undefined ? undefined : tasksIn(needs),
      priority: priority === undefined ? undefined : Number(priority),
    };
    await dataOf(api.PATCH("/v1/boards/{board}/tasks/{task}", { params: { path: { board: task.board, task: task.ref } }, body }));
    draft.clear();
    return `Saved ${task.ref}`;
  };
  return (
    <FormDialog title={`Edit ${task.ref}`} verb="Save" submit={submit} discard={draft.clear}>
      <TaskTextFields draft={draft} />
    </FormDialog>
  );
}
