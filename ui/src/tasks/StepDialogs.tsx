// The dialogs that assign a task, change its links, cancel it and reopen it.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { listed } from "../parts/wording";
import { draftAt } from "../state/draft";
import { type OpenBoard, memberNames } from "../state/openBoard";
import { takeStep } from "./takeStep";

export function AssignDialog({ openBoard, task }: { openBoard: OpenBoard; task: Task }): VNode {
  const members = memberNames(openBoard);
  const before = members.filter((name) => name === task.owner || task.assignees.includes(name));
  const chosen = useSignal(before);
  const people = openBoard.members.data.value?.people ?? [];
  const toggle = (name: string): void => {
    chosen.value = chosen.value.includes(name) ? chosen.value.filter((other) => other !== name) : [...chosen.value, name];
  };
  const displacedOwner = task.owner && !chosen.value.includes(task.owner) ? task.owner : undefined;
  const submit = async (): Promise<string> => {
    await takeStep(task, { action: "assign", assignees: chosen.value });
    return chosen.value.length > 0 ? `Assigned ${task.ref} to ${listed(chosen.value)}` : `${task.ref} is open to anybody`;
  };
  return (
    <FormDialog
      title={`Assign ${task.ref}`}
      verb={displacedOwner ? `Take it off ${displacedOwner}` : "Assign it"}
      isDangerous={displacedOwner !== undefined}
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
      <p class={displacedOwner ? "warn" : "muted"} role="status">
        {displacedOwner && `${displacedOwner} has claimed it, and will be told to stop. `}
        {task.owner && !displacedOwner && `${task.owner} has claimed it, and keeps it. `}
        {chosen.value.length === 0 && "With nobody ticked, anybody may claim it."}
      </p>
    </FormDialog>
  );
}

export function AddLinkDialog({ task }: { task: Task }): VNode {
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

export function RemoveLinkDialog({ task, url }: { task: Task; url: string }): VNode {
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

export function CancelDialog({ task }: { task: Task }): VNode {
  return (
    <FormDialog
      title={`Cancel ${task.ref}?`}
      verb="Cancel the task"
      isDangerous
      submit={() => takeStep(task, { action: "cancel" }).then(() => `Cancelled ${task.ref}`)}
    >
      <p class="muted">{task.owner && `${task.owner} is told to stop. `}Tasks that wait for it stay blocked.</p>
    </FormDialog>
  );
}

export function ReopenDialog({ task }: { task: Task }): VNode {
  const draft = draftAt(`reopen:${task.board}:${task.ref}`, { text: "" });
  const submit = async (): Promise<string> => {
    await takeStep(task, { action: "reopen", text: draft.value.text }, draft.attempt());
    draft.clear();
    return `Reopened ${task.ref}`;
  };
  return (
    <FormDialog title={`Reopen ${task.ref}`} verb="Reopen it" submit={submit} discard={draft.clear}>
      <Field label="What is still to do?" draft={draft} name="text" isMultiline required autoFocus />
      <p class="muted">Tasks that wait for it, and have not begun, are blocked again. {task.merged && "What was merged stays merged."}</p>
    </FormDialog>
  );
}
