import type { VNode } from "preact";
import type { Session } from "../api/types";
import { Age } from "../parts/Age";
import { harnessTitle } from "../parts/harness";
import { handle } from "../state/account";
import { href } from "../state/route";
import sheet from "./Sheet.module.css";

const TONES: Record<Session["state"], string> = { working: "accent", idle: "good", waiting: "warn", closed: "", unknown: "" };
const SOURCES: Record<NonNullable<Session["state_source"]>, string> = {
  registry: "Claude Code’s registry",
  app_server: "Codex’s app-server",
  hooks: "its hooks",
  runner: "its runner",
};

export function SessionState({ session: { state, gone, fresh, device } }: { session: Session }): VNode {
  if (gone) return <span class="tag">Gone</span>;
  return device && !fresh ? <span class="tag warn">Stale</span> : <span class={`tag state ${TONES[state]}`}>{state}</span>;
}

/** Where a session's state comes from, and how old it is. */
export function StateBasis({ session: { state, state_source, state_at, fresh, gone, last_report_at } }: { session: Session }): VNode {
  if (!last_report_at) return <span>Added by hand</span>;
  if (gone) return <span>No longer on its device</span>;
  if (!fresh) {
    return (
      <span>
        Was {state} at the last report, <Age at={last_report_at} />
      </span>
    );
  }
  return state_source ? (
    <span>
      From {SOURCES[state_source]}, <Age at={state_at} />
    </span>
  ) : (
    <span>Its harness does not say</span>
  );
}

export function SessionRows({ of }: { of: Session[] }): VNode {
  return (
    <ul class={sheet.rows}>
      {of.map((session) => (
        <li key={session.id}>
          <a href={href(["devices", session.id])}>
            <span class="muted">{session.id}</span>
            <span class="clipped">
              <b>{session.agent ?? harnessTitle(session.harness)}</b> on {session.person === handle() ? "" : `${session.person}’s `}
              {session.device ?? (session.host || "no device")}
              <span class="muted">{[session.branch, ...session.tasks.map(({ ref }) => ref)].map((fact) => fact && ` · ${fact}`)}</span>
            </span>
            <SessionState session={session} />
            <span class="muted small">
              Active <Age at={session.active_at} /> · <StateBasis session={session} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
