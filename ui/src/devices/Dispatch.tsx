import { CircleCheck, CircleDashed } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { Dispatch, DispatchStep } from "../api/types";
import { Age } from "../parts/Age";
import { Markdown } from "../parts/Markdown";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { harnessTitle } from "../parts/harness";
import { Header } from "../shell/Screen";
import { attempt } from "../state/action";
import { momentOf } from "../state/clock";
import { href, taskHref } from "../state/route";
import { dollars, lastPart, takeDispatchStep, useDeviceData } from "./data";

const TONES: Partial<Record<Dispatch["state"], string>> = { running: "accent", claimed: "accent", waiting: "warn", uncertain: "warn", replied: "good", failed: "bad", refused: "bad" };
const RECEIPTS = [["accepted", "Accepted"], ["created", "In a session"], ["replied", "Replied"], ["opened", "Opened"]] as const;

function isOpen({ state, seated }: Dispatch): boolean {
  return seated || ["accepted", "claimed", "running", "waiting", "uncertain"].includes(state);
}

function State({ dispatch }: { dispatch: Dispatch }): VNode {
  const isStale = isOpen(dispatch) && !dispatch.fresh;
  return <span class={`tag state ${isStale ? "warn" : (TONES[dispatch.state] ?? "")}`}>{isStale ? `${dispatch.state}, stale` : dispatch.state}</span>;
}

function StepButton({ dispatch, step, look = "", children }: { dispatch: Dispatch; step: DispatchStep; look?: string; children: string }): VNode {
  return (
    <button type="button" class={`button ${look}`} onClick={() => void attempt(() => takeDispatchStep(dispatch, step))}>
      {children}
    </button>
  );
}

/** Characters that hide or reorder text are shown by their numbers, so that what is approved is what is seen. */
function visible(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ""}}`);
}

/** A permission prompt or a problem, with what can be done about it. */
export function Trouble({ dispatch }: { dispatch: Dispatch }): VNode | null {
  const { id, device, permission, problem, state } = dispatch;
  if (permission) {
    const { number, action, remote } = permission;
    return (
      <>
        <pre class="verbatim">{visible(action)}</pre>
        {typeof dispatch.answer === "boolean" && <p class="muted">Your answer is on its way to {device}.</p>}
        {typeof dispatch.answer !== "boolean" && remote && (
          <div class="row" key={number}>
            <StepButton dispatch={dispatch} step={{ action: "answer", number, allow: true }} look="primary">
              Allow once
            </StepButton>
            <StepButton dispatch={dispatch} step={{ action: "answer", number, allow: false }}>
              Deny
            </StepButton>
          </div>
        )}
        {!remote && (
          <p class="muted">
            Answer it on {device}, with <code>aboard dispatch approve {id}</code> or <code>deny</code>.
          </p>
        )}
      </>
    );
  }
  if (!problem) return null;
  return (
    <>
      <p class="muted typed">{problem}</p>
      {state === "uncertain" && (
        <div class="row">
          <StepButton dispatch={dispatch} step={{ action: "reconcile" }}>
            Look it up again
          </StepButton>
          <StepButton dispatch={dispatch} step={{ action: "cancel" }}>
            Give it up
          </StepButton>
        </div>
      )}
    </>
  );
}

export function DispatchRows({ of }: { of: Dispatch[] }): VNode {
  return (
    <ul class="rows">
      {of.map((dispatch) => (
        <li key={dispatch.id}>
          <a href={href(["devices", dispatch.id])}>
            <span class="muted">{dispatch.id}</span>
            <span class="clipped">{dispatch.prompt.slice(0, 200)}</span>
            <State dispatch={dispatch} />
            <span class="muted small">
              {harnessTitle(dispatch.harness)} in {lastPart(dispatch.project)} on {dispatch.device} · {dispatch.state} <Age at={dispatch.state_at} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}

function Timeline({ dispatch }: { dispatch: Dispatch }): VNode {
  return (
    <ol class="timeline">
      {RECEIPTS.map(([name, title]) => {
        const proof = dispatch.receipts[name];
        return (
          <li key={name}>
            {proof ? <CircleCheck class="good" /> : <CircleDashed class="muted" />}
            <p>
              <b>{title}</b> <span class="muted small">{proof && momentOf(proof.at)}</span>
            </p>
            <p class="muted">{proof?.evidence ?? "No evidence"}</p>
          </li>
        );
      })}
    </ol>
  );
}

function Facts({ dispatch }: { dispatch: Dispatch }): VNode {
  const { board, task, session, agent, cost_micros } = dispatch;
  return (
    <dl class="pairs">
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
        {typeof cost_micros === "number" && `, at ${dollars(cost_micros)}`}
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
  const live = useDeviceData(() => answer(api.GET("/v1/dispatches/{dispatch}", { params: { path: { dispatch: id } } })), [id]);
  const dispatch = live.data.value?.dispatch;
  return (
    <>
      <Header title={`Dispatch ${id}`}>
        <span class="grow" />
        {dispatch && isOpen(dispatch) && dispatch.state !== "uncertain" && (
          <StepButton dispatch={dispatch} step={{ action: "cancel" }}>
            Stop it
          </StepButton>
        )}
      </Header>
      <div class="scrolls" tabIndex={0}>
        {!dispatch && <Problem of={live.problem.value} />}
        {dispatch && (
          <div class="stack sheet">
            <Facts dispatch={dispatch} />
            {(dispatch.permission ?? dispatch.problem) && (
              <Part level={2} title={dispatch.permission ? "It asks to run this" : "What happened"}>
                <Trouble dispatch={dispatch} />
              </Part>
            )}
            <Part level={2} title="Receipts">
              <Timeline dispatch={dispatch} />
            </Part>
            <Part level={2} title="Prompt">
              <p class="typed">{dispatch.prompt}</p>
            </Part>
            {dispatch.reply && (
              <Part level={2} title="Reply">
                <div class="panel">
                  <Markdown text={dispatch.reply} board={dispatch.board} />
                </div>
              </Part>
            )}
          </div>
        )}
      </div>
    </>
  );
}
