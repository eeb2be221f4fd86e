import "./devices.css";
import { useSignal } from "@preact/signals";
import { Laptop } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { Device } from "../api/types";
import { Age } from "../parts/Age";
import { Copyable } from "../parts/Copyable";
import { Empty } from "../parts/Empty";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { harnessTitle } from "../parts/harness";
import { Header, NotFound } from "../shell/Screen";
import { dollars, lastPart, useDeviceData, useDevices } from "./data";
import { DispatchPage, DispatchRows } from "./Dispatch";
import { SessionPage } from "./SessionPage";
import { SessionRows } from "./Sessions";

const PAGE = 100;
const MOST = 1000;

function DeviceCard({ device: { name, fresh, last_report_at, offer, allowance, spent, rules } }: { device: Device }): VNode {
  return (
    <li class="card">
      <div class="row">
        <Laptop class="muted" />
        <b class="grow clipped">{name}</b>
        <span class={`tag ${fresh ? "good" : "warn"}`}>{fresh ? "Reporting" : "Stale"}</span>
      </div>
      <p class="muted small">
        {last_report_at ? ["Last report ", <Age at={last_report_at} />] : "It has never reported"} · history {offer.history ? "on" : "off"}
      </p>
      <ul class="small permits">
        {offer.projects.map(({ harness, project }) => (
          <li key={harness + project} title={project}>
            Starts {harnessTitle(harness)} in {lastPart(project)}
          </li>
        ))}
        {offer.projects.length === 0 && <li>Starts nothing</li>}
        {rules.map(({ board }) => (
          <li key={board}>Takes approved tasks of #{board}</li>
        ))}
      </ul>
      <p class="muted small">
        Agents and rules: {spent.starts} of {allowance.starts} starts{allowance.cost_micros ? `, ${dollars(spent.cost_micros)} of ${dollars(allowance.cost_micros)}` : ""} in 24 hours
      </p>
    </li>
  );
}

function Overview(): VNode {
  const [devices, limit] = [useDevices(), useSignal(PAGE)];
  const sessions = useDeviceData(() => answer(api.GET("/v1/sessions", { params: { query: { limit: limit.value } } })), [limit.value]).data.value;
  const dispatches = useDeviceData(() => answer(api.GET("/v1/dispatches", { params: { query: { limit: 10 } } })), []).data.value?.dispatches ?? [];
  const [all, listed] = [devices.data.value, sessions?.sessions ?? []];
  if (!all) return <Problem of={devices.problem.value} />;
  if (all.length + listed.length + dispatches.length === 0) {
    return (
      <Empty icon={Laptop} title="No device is enrolled">
        <p>Run this on a machine, to see its Claude Code, Codex and omp sessions here. Nothing is read before you do.</p>
        <Copyable text="aboard device enroll --root ~/code" what="command" />
      </Empty>
    );
  }
  return (
    <div class="scrolls">
      <div class="stack sheet">
        <ul class="devices">
          {all.map((device) => (
            <DeviceCard key={device.name} device={device} />
          ))}
        </ul>
        {dispatches.length > 0 && (
          <Part level={2} title="Latest dispatches">
            <DispatchRows of={dispatches} />
          </Part>
        )}
        {[...new Set(listed.map(({ project }) => project))].map((project) => (
          <Part key={project} level={2} title={project}>
            <SessionRows of={listed.filter((session) => session.project === project)} />
          </Part>
        ))}
        {sessions?.more && limit.value < MOST && (
          <button type="button" class="button" onClick={() => (limit.value = Math.min(limit.value * 3, MOST))}>
            Older sessions
          </button>
        )}
      </div>
    </div>
  );
}

export function Devices({ path: [id] }: { path: string[] }): VNode {
  if (id?.startsWith("S-")) return <SessionPage key={id} id={id} />;
  if (id?.startsWith("D-")) return <DispatchPage key={id} id={id} />;
  if (id) return <NotFound />;
  return (
    <>
      <Header title="Devices">
        <p class="grow clipped muted">Sessions by project, the most recently active first</p>
      </Header>
      <Overview />
    </>
  );
}
