// On a task's page: its sessions and dispatches, and starting another.
import { Play } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { answer, api, once } from "../api/client";
import type { Device, Task } from "../api/types";
import { Dialog, dialog } from "../parts/Dialog";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { harnessTitle } from "../parts/harness";
import { useAction } from "../state/action";
import { go, href } from "../state/route";
import { lastPart, loadSession, useDeviceData, useDevices } from "./data";
import { DispatchRows } from "./Dispatch";
import { SessionRows } from "./Sessions";

function StartWork({ task: { board, ref, state }, devices }: { task: Task; devices: Device[] }): VNode {
  const [action, attempt] = [useAction(), useMemo(() => crypto.randomUUID(), [])];
  const places = devices.flatMap(({ name, fresh, offer }) => offer.projects.map(({ harness, project }) => ({ device: name, harness, project, fresh })));
  const handoff = state === "active";
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const { device, harness, project } = places[Number(form.get("place"))] ?? {};
    const body = { device, harness, project, task: ref, handoff, prompt: form.get("prompt") as string };
    action.run(async () => {
      const { dispatch } = await answer(api.POST("/v1/boards/{board}/dispatches", { params: { path: { board }, header: once(attempt, body) }, body }));
      go(href(["devices", dispatch.id]));
    });
  };
  return (
    <Dialog title={handoff ? `Hand ${ref} to a new session` : `Start work on ${ref}`}>
      <form class="stack" onSubmit={submit}>
        <label class="labelled">
          Where
          <select class="field" name="place">
            {places.map(({ device, harness, project, fresh }, index) => (
              <option key={index} value={index}>
                {harnessTitle(harness)} in {lastPart(project)} on {device}
                {fresh ? "" : " (not reporting)"}
              </option>
            ))}
          </select>
        </label>
        <label class="labelled">
          {handoff ? "Where it stands" : "Prompt"}
          <textarea class="field" name="prompt" required defaultValue={handoff ? "" : `Work on ${ref}.`} />
        </label>
        <Problem of={action.problem} />
        <div class="actions">
          <button class="button primary">Start it</button>
        </div>
      </form>
    </Dialog>
  );
}

export function StartButton({ task }: { task: Task }): VNode | null {
  const devices = useDevices().data.value?.filter(({ offer }) => offer.projects.length > 0) ?? [];
  if (devices.length === 0 || !(task.ready || task.state === "active")) return null;
  return (
    <button type="button" class="button quiet" onClick={() => (dialog.value = <StartWork task={task} devices={devices} />)}>
      <Play /> {task.ready ? "Start on a device" : "Hand to a device"}
    </button>
  );
}

export function Work({ task: { board, ref, sessions: ids } }: { task: Task }): VNode | null {
  const dispatches = useDeviceData(() => answer(api.GET("/v1/dispatches", { params: { query: { board, task: ref } } })), [board, ref]).data.value?.dispatches ?? [];
  const sessions = useDeviceData(() => Promise.all(ids.map(loadSession)), [ids.join()]).data.value ?? [];
  if (dispatches.length + sessions.length === 0) return null;
  return (
    <Part title="On devices">
      {dispatches.length > 0 && <DispatchRows of={dispatches} />}
      {sessions.length > 0 && <SessionRows of={sessions} />}
    </Part>
  );
}
