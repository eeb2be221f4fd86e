import { CircleCheck, CircleDashed } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Dispatch } from "../api/types";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Age } from "../parts/Age";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { TitledSection } from "../parts/TitledSection";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { harnessTitle } from "../parts/harness";
import { Header } from "../shell/Screen";
import { momentOf } from "../state/clock";
import { href, taskHref } from "../state/route";
import { dollars, shortPath, takeDispatchStep, useDeviceData } from "./data";
import styles from "./Dispatch.module.css";
import { readRequest } from "./permission";
import sheet from "./Sheet.module.css";
import { PermissionOrProblem } from "./PermissionOrProblem";

const TONES: Partial<Record<Dispatch["state"], string>> = {
  running: "accent",
  claimed: "accent",
  waiting: "warn",
  uncertain: "warn",
  replied: "good",
  failed: "bad",
  refused: "bad",
};
const RECEIPTS = [
  ["accepted", "Accepted"],
  ["created", "In a session"],
  ["replied", "Replied"],
  ["opened", "Opened"],
] as const;

function isOpen({ state, seated }: Dispatch): boolean {
  return seated || ["accepted", "claimed", "running", "waiting", "uncertain"].includes(state);
}

function State({ dispatch }: { dispatch: Dispatch }): VNode {
  const isStale = isOpen(dispatch) && !dispatch.fresh;
  return (
    <span class={`tag state ${isStale ? "warn" : (TONES[dispatch.state] ?? "")}`}>
      {isStale ? `${dispatch.state}, stale` : dispatch.state}
    </span>
  );
}

function StopDialog({ dispatch }: { dispatch: Dispatch }): VNode {
  const submit = (): Promise<string> =>
    takeDispatchStep(dispatch, { action: "cancel" }).then(() => `Asked ${dispatch.device} to stop ${dispatch.id}`);
  return (
    <FormDialog title={`Stop ${dispatch.id}?`} verb="Stop it" isDangerous submit={submit}>
      <p class="muted">What its session has already changed on {dispatch.device} stays changed.</p>
    </FormDialog>
  );
}

export function DispatchRows({ of }: { of: Dispatch[] }): VNode {
  const folders = of.map(({ project }) => project);
  return (
    <ul class={sheet.rows}>
      {of.map((dispatch) => (
        <li key={dispatch.id}>
          <a href={href(["devices", dispatch.id])}>
            <span class="muted">{dispatch.id}</span>
            <span class="clipped">{dispatch.prompt.slice(0, 200)}</span>
            <State dispatch={dispatch} />
            <span class="muted small">
              {harnessTitle(dispatch.harness)} in {shortPath(dispatch.project, folders)} on {dispatch.device} · {dispatch.state}{" "}
              <Age at={dispatch.state_at} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}

function Receipts({ dispatch }: { dispatch: Dispatch }): VNode {
  return (
    <ol>
      {RECEIPTS.map(([name, title]) => {
        const proof = dispatch.receipts[name];
        return (
          <li key={name} class={styles.receipt}>
            {proof ? <CircleCheck class="good" /> : <CircleDashed class="muted" />}
            <p>
              <b>{title}</b> <span class="muted small">{proof && momentOf(proof.at)}</span>
            </p>
            <p class={styles.evidence}>{proof?.evidence ?? "No evidence"}</p>
          </li>
        );
      })}
    </ol>
  );
}

function Facts({ dispatch }: { dispatch: Dispatch }): VNode {
  const { board, task, session, agent, cost_micros } = dispatch;
  return (
    <dl class={sheet.pairs}>
      <dt>State</dt>
      <dd>
        <State dispatch={dispatch} /> <Age at={dispatch.state_at} />
        {dispatch.pending && <span class="muted">{dispatch.device} has yet to act on what you asked</span>}
      </dd>
      <dt>Where</dt>
      <dd>
        {harnessTitle(dispatch.harness)} on {dispatch.device} <code>{dispatch.project}</code>
      </dd>
      <dt>For</dt>
      <dd>
        {dispatch.by_rule && "a rule of "}
        {dispatch.by}
        {agent && `, as ${agent}`}
        {typeof cost_micros === "number" && `, at a cost of ${dollars(cost_micros)}`}
        {task && (
          <a class="tag" href={taskHref(board, task)}>
            {task}
          </a>
        )}
        {session && (
          <a class="tag" href={href(["devices", session])}>
            {session}
          </a>
        )}
      </dd>
    </dl>
  );
}

export function DispatchPage({ id }: { id: string }): VNode {
  const live = useDeviceData(() => dataOf(api.GET("/v1/dispatches/{dispatch}", { params: { path: { dispatch: id } } })), [id]);
  const dispatch = live.data.value?.dispatch;
  return (
    <>
      <Header title={`Dispatch ${id}`}>
        <p class="grow" />
        {dispatch && isOpen(dispatch) && dispatch.state !== "uncertain" && (
          <button type="button" class="button" onClick={() => (dialog.value = <StopDialog dispatch={dispatch} />)}>
            Stop…
          </button>
        )}
      </Header>
      <Scroller positionKey={`dispatch:${id}`} label="The dispatch">
        {!dispatch && <Problem of={live.problem.value} />}
        {dispatch && (
          <div class={`stack ${sheet.sheet}`}>
            <Facts dispatch={dispatch} />
            {(dispatch.permission ?? dispatch.problem) && (
              <TitledSection
                level={2}
                title={dispatch.permission ? `It asks to ${readRequest(dispatch.permission.action).summary}` : "What happened"}
              >
                <PermissionOrProblem dispatch={dispatch} />
              </TitledSection>
            )}
            <TitledSection level={2} title="Receipts">
              <Receipts dispatch={dispatch} />
            </TitledSection>
            <TitledSection level={2} title="Prompt">
              <p class="typed">{dispatch.prompt}</p>
            </TitledSection>
            {dispatch.reply && (
              <TitledSection level={2} title="Reply">
                <div class="panel">
                  <MarkdownWithExactText text={dispatch.reply} board={dispatch.board} />
                </div>
              </TitledSection>
            )}
          </div>
        )}
      </Scroller>
    </>
  );
}
