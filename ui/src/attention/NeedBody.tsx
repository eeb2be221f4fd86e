// Each kind of item in Needs you: what the decision rests on, and the ways to settle it.
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { AttentionItem, Dispatch, Grant, Task } from "../api/types";
import { CodeFacts } from "../code/CodeFacts";
import { Options, answerId } from "../conversation/Options";
import { dismissQuestion, post } from "../conversation/post";
import { leadingTargets } from "../conversation/recipients";
import { takeDispatchStep } from "../devices/data";
import { RuleRefusalText } from "../devices/DeviceCard";
import { PermissionOrProblem } from "../devices/PermissionOrProblem";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { describeGrant, revokeGrant } from "../members/LocksAndGrants";
import { TitledSection } from "../parts/TitledSection";
import { TextForm } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { listed } from "../parts/wording";
import { timeOf } from "../state/clock";
import { sendUnlessUndone } from "../state/undo";
import { Criteria } from "../tasks/Criteria";
import { EvidenceList } from "../tasks/Evidence";
import { takeStep } from "../tasks/takeStep";
import { Verdict } from "../tasks/Verdict";
import { TaskLine } from "../tasks/TaskLine";
import { staleness } from "../tasks/standing";
import { RelayedPrompt, UnrelayedPrompt } from "./Permission";
import { Stall } from "./Stall";

type Item<Kind> = Extract<AttentionItem, { kind: Kind }>;

function Question({ item: { board, message, about, asker_left } }: { item: Item<"decision"> }): VNode {
  const id = answerId(message);
  const asker = message.from.name;
  const reply = (body: string, attempt: string): Promise<unknown> => {
    const named = leadingTargets(body);
    // Any reply settles the question, so the asker must get it even when it names somebody else.
    const namesOnlyOthers = named.length > 0 && !named.includes("all") && !named.includes(`@${asker}`);
    const to = namesOnlyOthers ? [`@${asker}`, ...named] : named;
    return post(board, { body, reply_to: message.seq, to: to.length > 0 ? to : undefined }, attempt);
  };
  const dismiss = (): void =>
    sendUnlessUndone({ id, doing: "Dismissing the question", done: `Dismissed ${asker}’s question` }, () => dismissQuestion(message));
  return (
    <>
      {about && <TaskLine board={board} task={about} />}
      <MarkdownWithExactText text={message.body} board={board} />
      <Undoable id={id}>
        <Options message={message} canChoose={!asker_left} hasWords />
        {!asker_left && (
          <TextForm
            draftKey={id}
            label={message.options ? "Your own words, alone or with an option" : "Your answer"}
            verb="Reply"
            undoable={{ id, doing: `Answering ${asker}`, done: `Answered ${asker}` }}
            send={reply}
          />
        )}
        <div class="row">
          <button type="button" class={asker_left ? "button" : "link small"} onClick={dismiss}>
            {asker_left ? "Dismiss" : "Dismiss without answering"}
          </button>
          {asker_left && <span class="muted">{asker} has left the board, and cannot be answered.</span>}
        </div>
      </Undoable>
    </>
  );
}

function Review({ task }: { task: Task }): VNode {
  return (
    <>
      <h3>{task.title}</h3>
      <MarkdownWithExactText text={task.report ?? ""} board={task.board} />
      {task.acceptance.length > 0 && (
        <TitledSection title="Accepted when">
          <Criteria task={task} />
        </TitledSection>
      )}
      <EvidenceList links={task.evidence} />
      <CodeFacts task={task} />
      <Verdict task={task} />
    </>
  );
}

function StaleTask({ task }: { task: Task }): VNode {
  const labels = { id: `free:${task.board}:${task.ref}`, doing: `Freeing ${task.ref}`, done: `${task.ref} is open to anybody` };
  return (
    <>
      <h3>{task.title}</h3>
      <p class="muted">{staleness(task)}</p>
      <Undoable id={labels.id}>
        <div class="row">
          <button
            type="button"
            class="button"
            onClick={() => sendUnlessUndone(labels, () => takeStep(task, { action: "assign", assignees: [] }))}
          >
            Let anybody take it
          </button>
        </div>
      </Undoable>
    </>
  );
}

function Loop({ item: { board, brake, agents = [] } }: { item: Item<"brake"> }): VNode {
  const id = `brake:${board}:${agents.join(":")}`;
  const write = (body: string, attempt: string): Promise<unknown> => post(board, { body, to: agents.map((name) => `@${name}`) }, attempt);
  return (
    <>
      <p class="muted">
        To stop the loop, their messages to each other are held until {timeOf(brake.until)}. A message from you lets them through.
      </p>
      <Undoable id={id}>
        <TextForm
          draftKey={id}
          label="Tell them how to go on"
          verb="Send"
          undoable={{ id, doing: `Writing to ${listed(agents)}`, done: `Sent to ${listed(agents)}` }}
          send={write}
        />
      </Undoable>
    </>
  );
}

function TroubledDispatch({ dispatch }: { dispatch: Dispatch }): VNode {
  const labels = { id: `dismiss:${dispatch.id}`, doing: `Dismissing ${dispatch.id}`, done: `Dismissed ${dispatch.id}` };
  const hasEnded = !["waiting", "uncertain"].includes(dispatch.state);
  return (
    <>
      <p class="muted small clipped">Its prompt: {dispatch.prompt.slice(0, 200)}</p>
      <PermissionOrProblem dispatch={dispatch} />
      {hasEnded && (
        <Undoable id={labels.id}>
          <div class="row">
            <button
              type="button"
              class="button"
              onClick={() => sendUnlessUndone(labels, () => takeDispatchStep(dispatch, { action: "cancel" }))}
            >
              Dismiss
            </button>
          </div>
        </Undoable>
      )}
    </>
  );
}

function SuspendedGrant({ grant }: { grant: Grant }): VNode {
  const id = `grant:${grant.board}:${grant.id}`;
  const params = { path: { board: grant.board, grant: grant.id } };
  const confirm = (): void =>
    sendUnlessUndone({ id, doing: "Confirming the grant", done: `Confirmed ${grant.agent}’s grant` }, () =>
      dataOf(api.POST("/v1/boards/{board}/grants/{grant}/confirm", { params })),
    );
  const revoke = (): void =>
    sendUnlessUndone({ id, doing: "Revoking the grant", done: `Revoked ${grant.agent}’s grant` }, () => revokeGrant(grant));
  return (
    <>
      <p class="muted">
        A new session has taken {grant.agent}’s seat. If you confirm, it may {describeGrant(grant)}.
      </p>
      <Undoable id={id}>
        <div class="row">
          <button type="button" class="button primary" onClick={confirm}>
            Confirm
          </button>
          <button type="button" class="button" onClick={revoke}>
            Revoke
          </button>
        </div>
      </Undoable>
    </>
  );
}

export function NeedBody({ item }: { item: AttentionItem }): VNode {
  switch (item.kind) {
    case "decision":
      return <Question item={item} />;
    case "review":
      return <Review task={item.task} />;
    case "stale":
      return <StaleTask task={item.task} />;
    case "permission":
      if (item.request) return <RelayedPrompt agent={item.agent} request={item.request} />;
      return <UnrelayedPrompt agent={item.agent} withheld={item.withheld} />;
    case "stalled":
    case "limited":
    case "exited":
    case "unclaimed":
      return <Stall item={item} />;
    case "rule":
      return <RuleRefusalText refusal={item.refusal} />;
    case "brake":
      return <Loop item={item} />;
    case "dispatch":
      return <TroubledDispatch dispatch={item.dispatch} />;
    case "grant":
      return <SuspendedGrant grant={item.grant} />;
  }
}
