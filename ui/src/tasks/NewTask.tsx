import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { answer, api, once } from "../api/client";
import { Dialog, closeDialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { toast, useAction } from "../state/action";
import type { Place } from "../state/place";

export function NewTask({ place: { board, members } }: { place: Place }): VNode {
  const [action, attempt] = [useAction(), useMemo(() => crypto.randomUUID(), [])];
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const text = (name: string): string => form.get(name) as string;
    const list = (name: string, separator: RegExp): string[] => text(name).split(separator).filter((item) => item.trim());
    const body = { title: text("title"), goal: text("goal"), acceptance: list("acceptance", /\n/), needs: list("needs", /[\s,]/), assignees: list("assignee", /,/) };
    action.run(async () => {
      const { task } = await answer(api.POST("/v1/boards/{board}/tasks", { params: { path: { board: board.name }, header: once(attempt, body) }, body }));
      toast.value = { text: `Made ${task.ref}` };
      closeDialog();
    });
  };
  return (
    <Dialog title="New task">
      <form class="stack" onSubmit={submit}>
        <label class="labelled">
          Title
          <input class="field" name="title" required autoFocus autoComplete="off" />
        </label>
        <label class="labelled">
          Goal
          <textarea class="field" name="goal" />
        </label>
        <label class="labelled">
          Accepted when
          <textarea class="field" name="acceptance" placeholder="One criterion on each line" />
        </label>
        <div class="row pair">
          <label class="labelled grow">
            Needs
            <input class="field" name="needs" placeholder="T-1, T-2" pattern="[\s,]*([Tt]-?\d+[\s,]*)*" title="Tasks, such as T-1, T-2" autoComplete="off" />
          </label>
          <label class="labelled grow">
            Assign to
            <select class="field" name="assignee">
              <option value="">Anybody</option>
              {members.data.value?.agents.map(({ name }) => <option key={name}>{name}</option>)}
            </select>
          </label>
        </div>
        <Problem of={action.problem} />
        <div class="actions">
          <button class="button primary">Make the task</button>
        </div>
      </form>
    </Dialog>
  );
}
