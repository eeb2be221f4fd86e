import { Laptop } from "lucide-preact";
import type { VNode } from "preact";
import { Refusal } from "../api/client";
import type { Device, RuleRefusal } from "../api/types";
import { Age } from "../parts/Age";
import { Copyable } from "../parts/Copyable";
import { harnessTitle } from "../parts/harness";
import { RefusalText } from "../parts/Problem";
import { dollars } from "./data";
import styles from "./DeviceCard.module.css";

export function HowToAllow({ device }: { device: string }): VNode {
  return (
    <>
      <p class="muted">No work may be started on {device} yet. To allow it, run this there, in the project’s folder:</p>
      <Copyable text="aboard device allow --project . --harness claude-code" what="command" />
    </>
  );
}

export function RuleRefusalText({ refusal: { task, error } }: { refusal: RuleRefusal }): VNode {
  return (
    <p class="warn">
      It passes {task} over. <RefusalText of={new Refusal(error.code, error.message, error.hint)} />
    </p>
  );
}

function DeviceCard({ device: { name, fresh, last_report_at, offer, allowance, spent, rules } }: { device: Device }): VNode {
  const money = allowance.cost_micros ? `, and ${dollars(spent.cost_micros)} of ${dollars(allowance.cost_micros)}` : "";
  return (
    <li class={`stack ${styles.device}`}>
      <div class="row">
        <Laptop class="muted" />
        <b class="grow">{name}</b>
        <span class={`tag ${fresh ? "good" : "warn"}`}>{fresh ? "Reporting" : "Stale"}</span>
      </div>
      <p class="muted small">
        {last_report_at ? ["Last report ", <Age at={last_report_at} />] : "It has never reported"} · history {offer.history ? "on" : "off"}
      </p>
      {offer.projects.length === 0 ? (
        <div class="stack small">
          <HowToAllow device={name} />
        </div>
      ) : (
        <>
          <ul class={`small ${styles.permits}`}>
            {offer.projects.map(({ harness, project, worktrees }) => (
              <li key={harness + project}>
                Starts {harnessTitle(harness)} in <code>{project}</code>
                {worktrees && " or a worktree"}
              </li>
            ))}
            {rules.map(({ board, worktree, refusal }) => (
              <li key={board}>
                Takes approved tasks of #{board}
                {worktree && ", each in a worktree"}
                {refusal && <RuleRefusalText refusal={refusal} />}
              </li>
            ))}
          </ul>
          <p class="muted small">
            In the last 24 hours, agents and rules used {spent.starts} of {allowance.starts} starts{money}.
          </p>
        </>
      )}
    </li>
  );
}

export function DeviceCards({ of }: { of: Device[] }): VNode {
  return (
    <ul class={styles.devices} aria-label="Devices">
      {of.map((device) => (
        <DeviceCard key={device.name} device={device} />
      ))}
    </ul>
  );
}
