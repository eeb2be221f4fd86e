// On a task's page: its sessions and dispatches, and starting another.
import { BadgeCheck, Play } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Device, Task } from "../api/types";
import { Dialog, dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { TitledSection } from "../parts/TitledSection";
import { harnessTitle } from "../parts/harness";
import { listed } from "../parts/wording";
import { handle } from "../state/account";
import { draftAt } from "../state/draft";
import { takeStep } from "../tasks/takeStep";
import { loadSession, shortPath, startDispatch, useDeviceData, useDevices } from "./data";
import { HowToAllow } from "./DeviceCard";
import { DispatchRows } from "./Dispatch";
import { SessionRows } from "./Sessions";

interface Destination {
  /** Stays the same while devices come and go. */
  id: string;
  text: string;
  request: { device: string; harness: string; project: string };
  offersWorktrees: boolean;
}

function destinationsOn({ name: device, fresh, offer }: Device): Destination[] {
  const folders = offer.projects.map(({ project }) => project);
  return offer.projects.map(({ harness, project, worktrees = false }) => ({
    id: `${device} ${harness} ${project}`,
    text: `${harnessTitle(harness)} in ${shortPath(project, folders)} on ${device}${fresh ? "" : " (not reporting)"}`,
    request: { device, harness, project },
    offersWorktrees: worktrees,
  }));
}

function StartWork({ task: { board, ref, state }, devices }: { task: Task; devices: Device[] }): VNode {
  const handoff = state === "active";
  const draft = draftAt(`start:${board}:${ref}`, { prompt: handoff ? "" : `Work on ${ref}.`, destination: "", worktree: false });
  const destinations = devices.flatMap(destinationsOn);
  const chosen = destinations.find(({ id }) => id === draft.value.destination) ?? destinations[0];
  const title = handoff ? `Hand ${ref} to a new session` : `Start work on ${ref}`;
  if (!chosen) {
    return (
      <Dialog title={title}>
        <HowToAllow device={listed(devices.map(({ name }) => name))} />
      </Dialog>
    );
  }
  const worktree = chosen.offersWorktrees && draft.value.worktree;
  const request = { ...chosen.request, task: ref, handoff, worktree, prompt: draft.value.prompt };
  const submit = (): Promise<string> => startDispatch(board, request, draft);
  return (
    <FormDialog title={title} verb="Start it" submit={submit} discard={draft.clear}>
      <label class="labelled">
        Where
        <select class="field" value={chosen.id} onChange={({ currentTarget }) => draft.change({ destination: currentTarget.value })}>
          {destinations.map(({ id, text }) => (
            <option key={id} value={id}>
              {text}
            </option>
          ))}
        </select>
      </label>
      <p class="muted small">
        In <code>{chosen.request.project}</code>
      </p>
      {chosen.offersWorktrees && (
        <label class="row">
          <input type="checkbox" checked={worktree} onChange={({ currentTarget }) => draft.change({ worktree: currentTarget.checked })} />
          In a git worktree, on a branch of its own
        </label>
      )}
      <Field label={handoff ? "How far the work has come" : "Prompt"} draft={draft} name="prompt" isMultiline required />
    </FormDialog>
  );
}

function ApproveDialog({ task, devices }: { task: Task; devices: Device[] }): VNode {
  return (
    <FormDialog
      title={`Approve ${task.ref}?`}
      verb="Approve it"
      submit={() => takeStep(task, { action: "approve" }).then(() => `Approved ${task.ref}`)}
    >
      <p class="muted">Once it is ready, {listed(devices.map(({ name }) => name))} may start a session for it without asking you again.</p>
    </FormDialog>
  );
}

export function DeviceButtons({ task }: { task: Task }): VNode {
  const devices = useDevices().data.value ?? [];
  const automatic = devices.filter(({ rules }) => rules.some(({ board }) => board === task.board));
  const mayStart = devices.length > 0 && (task.ready || task.state === "active");
  const mayApprove = automatic.length > 0 && task.state === "open" && !task.approved_for.includes(handle());
  return (
    <>
      {mayStart && (
        <button type="button" class="button quiet" onClick={() => (dialog.value = <StartWork task={task} devices={devices} />)}>
          <Play /> {task.ready ? "Start on a device" : "Hand to a device"}
        </button>
      )}
      {mayApprove && (
        <button type="button" class="button quiet" onClick={() => (dialog.value = <ApproveDialog task={task} devices={automatic} />)}>
          <BadgeCheck /> Approve for your devices…
        </button>
      )}
    </>
  );
}

export function WorkOnDevices({ task: { board, ref, sessions: ids } }: { task: Task }): VNode | null {
  const dispatches =
    useDeviceData(() => dataOf(api.GET("/v1/dispatches", { params: { query: { board, task: ref } } })), [board, ref]).data.value
      ?.dispatches ?? [];
  const sessions = useDeviceData(() => Promise.all(ids.map(loadSession)), [ids.join()]).data.value ?? [];
  if (dispatches.length + sessions.length === 0) return null;
  return (
    <TitledSection title="On devices">
      {dispatches.length > 0 && <DispatchRows of={dispatches} />}
      {sessions.length > 0 && <SessionRows of={sessions} />}
    </TitledSection>
  );
}
