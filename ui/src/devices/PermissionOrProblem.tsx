// A dispatch's permission prompt or problem, with what can be done about it.
import type { VNode } from "preact";
import type { Dispatch, DispatchStep } from "../api/types";
import { DiffLines } from "../markdown/CodeBlock";
import { ExactTextButton, revealHiddenCharacters } from "../markdown/ExactText";
import { Undoable } from "../parts/Undoable";
import { runWithToast } from "../state/action";
import { sendUnlessUndone } from "../state/undo";
import { takeDispatchStep } from "./data";
import { type Section, readRequest } from "./permission";
import styles from "./PermissionOrProblem.module.css";

type Permission = NonNullable<Dispatch["permission"]>;

function RequestSection({ section: { path, facts, texts } }: { section: Section }): VNode {
  return (
    <div>
      {path !== undefined && (
        <p class={styles.path}>
          <code>{revealHiddenCharacters(path)}</code>
        </p>
      )}
      {facts.map(([name, value]) => (
        <p key={name} class={`small ${styles.fact}`}>
          <span class="muted">{revealHiddenCharacters(name)}:</span> <code>{revealHiddenCharacters(value)}</code>
        </p>
      ))}
      {texts.map(({ name, text, isDiff }) => [
        name && <p class={`muted small ${styles.fact}`}>{revealHiddenCharacters(name)}:</p>,
        <pre class={isDiff ? `${styles.text} ${styles.diff}` : styles.text}>
          {isDiff ? <DiffLines text={revealHiddenCharacters(text)} /> : revealHiddenCharacters(text)}
        </pre>,
      ])}
    </div>
  );
}

function Answer({ dispatch, permission: { number, remote } }: { dispatch: Dispatch; permission: Permission }): VNode {
  const { id, device } = dispatch;
  if (typeof dispatch.answer === "boolean") return <p class="muted">Your answer is on its way to {device}.</p>;
  if (!remote) {
    return (
      <p class="muted">
        Answer it on {device}, with <code>{`aboard approve ${id}.${number}`}</code> or{" "}
        <code>{`aboard deny ${id}.${number}`}</code>.
      </p>
    );
  }
  const undoId = `permission:${id}:${number}`;
  const answerWith = (allow: boolean): void => {
    const labels = {
      id: undoId,
      doing: allow ? "Allowing it" : "Denying it",
      done: `${allow ? "Allowed" : "Denied"} what ${id} asked for`,
    };
    sendUnlessUndone(labels, () => takeDispatchStep(dispatch, { action: "answer", number, allow }));
  };
  return (
    <Undoable id={undoId}>
      <div class="row">
        <button type="button" class="button primary" onClick={() => answerWith(true)}>
          Allow once
        </button>
        <button type="button" class="button" onClick={() => answerWith(false)}>
          Deny
        </button>
      </div>
    </Undoable>
  );
}

export function RequestedAction({ text, sections }: { text: string; sections: Section[] | undefined }): VNode {
  return (
    <div>
      <div class={styles.request} role="group" aria-label="What it asks for" tabIndex={0}>
        {sections ? (
          sections.map((section) => <RequestSection section={section} />)
        ) : (
          <pre class={styles.text}>{revealHiddenCharacters(text)}</pre>
        )}
      </div>
      {sections && <ExactTextButton text={text} />}
    </div>
  );
}

function PermissionPrompt({ dispatch, permission }: { dispatch: Dispatch; permission: Permission }): VNode {
  return (
    <>
      <RequestedAction text={permission.action} sections={readRequest(permission.action).sections} />
      <Answer dispatch={dispatch} permission={permission} />
    </>
  );
}

export function PermissionOrProblem({ dispatch }: { dispatch: Dispatch }): VNode | null {
  const { id, device, permission, problem, state } = dispatch;
  if (permission) return <PermissionPrompt key={permission.number} dispatch={dispatch} permission={permission} />;
  if (!problem) return null;
  const take = (step: DispatchStep): Promise<unknown> => takeDispatchStep(dispatch, step);
  const givingUp = { id: `give-up:${id}`, doing: `Giving up ${id}`, done: `Gave up ${id}` };
  return (
    <>
      <p class="muted typed">{problem}</p>
      {state === "uncertain" && (
        <Undoable id={givingUp.id}>
          <div class="row">
            <button
              type="button"
              class="button"
              onClick={() => void runWithToast(() => take({ action: "reconcile" }), `Asked ${device} to look for its session`)}
            >
              Look it up again
            </button>
            <button type="button" class="button" onClick={() => sendUnlessUndone(givingUp, () => take({ action: "cancel" }))}>
              Give it up
            </button>
          </div>
        </Undoable>
      )}
    </>
  );
}
