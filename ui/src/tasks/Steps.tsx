// What a person does to a task.
import { useSignal } from "@preact/signals";
import { Check } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api, once } from "../api/client";
import type { Step, Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { TextForm, textDraftAt } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { listed } from "../parts/wording";
import { draftAt } from "../state/draft";
import { type Place, memberNames } from "../state/place";
import { sendUnlessUndone } from "../state/undo";

/** These mean the same whatever has happened to the task since it was shown. */
const UNCONDITIONAL: Step["action"][] = ["note", "link", "unlink"];

/**
 * `task` is as the person saw it. The server refuses the step if it has changed since, as by a newer report.
 * By default the attempt is named after that version, so a second press is the same attempt.
 */
export async function takeStep({ board, ref, seq }: Task, body: Step, attempt = `${board}:${ref}:${seq}`): Promise<void> {
  const query = UNCONDITIONAL.includes(body.action) ? {} : { seen: seq };
  const params = { path: { board, task: ref }, query, header: once(attempt, body) };
  await answer(api.POST("/v1/boards/{board}/tasks/{task}/steps", { params, body }));
}

export function Verdict({ task }: { task: Task }): VNode {
  const { board, ref } = task;
  const reasonPlace = `reject:${board}:${ref}`;
  const isRejecting = useSignal(textDraftAt(reasonPlace).value.text !== "");
  const id = `verdict:${board}:${ref}`;
  const accept = (): void =>
    sendUnlessUndone({ id, doing: `Accepting ${ref}`, done: `Accepted ${ref}` }, () => takeStep(task, { action: "accept" }));
  const rejection = { id, doing: `Sending ${ref} back`, done: `${ref} is back with ${task.owner ?? "its owner"}` };
  const reject = (text: string, attempt: string): Promise<void> => takeStep(task, { action: "reject", text }, attempt);
  return (
    <Undoable id={id}>
      <div class="row">
        <button type="button" class="button primary" onClick={accept}>
          <Check /> Accept
        </button>
        <button type="button" class="button" aria-expanded={isRejecting.value} onClick={() => (isRejecting.value = !isRejecting.value)}>
          Reject…
        </button>
      </div>
      {isRejecting.value && (
        <TextForm
          place={reasonPlace}
          label="What falls short?"
          verb="Send back"
          takesFocus={!textDraftAt(reasonPlace).value.text}
          undoable={rejection}
          send={reject}
        />
      )}
    </Undoable>
  );
}

export function Assigning({ place, task }: { place: Place; task: Task }): VNode {
  const members = memberNames(place);
  const before = members.filter((name) => name === task.owner || task.assignees.includes(name));
  const chosen = useSignal(before);
  const people = place.members.data.value?.people ?? [];
  const toggle = (name: string): void => {
    chosen.value = chosen.value.includes(name) ? chosen.value.filter((other) => other !== name) : [...chosen.value, name];
  };
  const loser = task.owner && !chosen.value.includes(task.owner) ? task.owner : undefined;
  const submit = async (): Promise<string> => {
    await takeStep(task, { action: "assign", assignees: chosen.value });
    return chosen.value.length > 0 ? `Assigned ${task.ref} to ${listed(chosen.value)}` : `${task.ref} is open to anybody`;
  };
  return (
    <FormDialog
      title={`Assign ${task.ref}`}
      verb={loser ? `Take it off ${loser}` : "Assign it"}
      isDangerous={loser !== undefined}
      submit={submit}
    >
      <div role="group" aria-label="Who may claim it">
        {members.map((name) => (
          <label key={name} class="menu-item">
            <input type="checkbox" checked={chosen.value.includes(name)} onChange={() => toggle(name)} />
            <Avatar name={name} isPerson={people.includes(name)} size={20} /> {name}
          </label>
        ))}
      </div>
      <p class={loser ? "warn" : "muted"} role="status">
        {loser && `${loser} has claimed it, and will be told to stop. `}
        {task.owner && !loser && `${task.owner} has claimed it, and keeps it. `}
        {chosen.value.length === 0 && "With nobody ticked, anybody may claim it."}
      </p>
    </FormDialog>
  );
}

export function Linking({ task }: { task: Task }): VNode {
  const draft = draftAt(`link:${task.board}:${task.ref}`, { url: "" });
  const submit = async (): Promise<string> => {
    await takeStep(task, { action: "link", url: draft.value.url.trim() }, draft.attempt());
    draft.clear();
    return `Added the link to ${task.ref}`;
  };
  return (
    <FormDialog title={`Add a link to ${task.ref}`} verb="Add it" submit={submit} discard={draft.clear}>
      <Field label="Address" draft={draft} name="url" required autoFocus placeholder="A merge request, a pipeline or any other page" />
    </FormDialog>
  );
}

export function Unlinking({ task, url }: { task: Task; url: string }): VNode {
  return (
    <FormDialog
      title="Remove this link?"
      verb="Remove it"
      isDangerous
      submit={() => takeStep(task, { action: "unlink", url }).then(() => "Removed the link")}
    >
      <p class="muted">{url}</p>
    </FormDialog>
  );
}

export function Cancelling({ task }: { task: Task }): VNode {
  return (
    <FormDialog
      title={`Cancel ${task.ref}?`}
      verb="Cancel the task"
      isDangerous
      submit={() => takeStep(task, { action: "cancel" }).then(() => `Cancelled ${task.ref}`)}
    >
      <p class="muted">This cannot be undone. {task.owner && `${task.owner} is told to stop. `}Tasks that wait for it stay blocked.</p>
    </FormDialog>
  );
}
