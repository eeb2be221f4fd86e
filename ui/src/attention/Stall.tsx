// Work that stands still: why, what its agent last said, and the ways to get it moving.
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Agent, AttentionItem, Board, Task } from "../api/types";
import { post } from "../conversation/post";
import { revealHiddenCharacters } from "../markdown/ExactText";
import { MODES } from "../members/AgentCard";
import { Command } from "../parts/Copyable";
import { dialog } from "../parts/Dialog";
import { TextForm } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { counted, listed } from "../parts/wording";
import { boards, handle } from "../state/account";
import { now, timeOf } from "../state/clock";
import { useOpenBoard } from "../state/openBoard";
import { type RequestLabels, sendUnlessUndone } from "../state/undo";
import { AssignDialog, CancelDialog } from "../tasks/StepDialogs";
import { takeStep } from "../tasks/takeStep";
import { TaskLine } from "../tasks/TaskLine";
import { HowToAttach } from "./Permission";
import styles from "./Stall.module.css";

type Item<Kind> = Extract<AttentionItem, { kind: Kind }>;
type StallItem = Item<"stalled" | "limited" | "exited" | "unclaimed">;

/** An agent's words are set apart and never formatted, so that they cannot pass for the page's. */
function Quoted({ heading, text }: { heading: string; text: string }): VNode {
  return (
    <div>
      <p class="muted small">{heading}</p>
      <div class={`typed ${styles.words}`} role="group" aria-label={heading} tabIndex={0}>
        {revealHiddenCharacters(text)}
      </div>
    </div>
  );
}

function Cure({ text, labels, work }: { text: string; labels: RequestLabels; work: () => Promise<unknown> }): VNode {
  return (
    <button type="button" class="button primary" onClick={() => sendUnlessUndone(labels, work)}>
      {text}
    </button>
  );
}

function MessageForm({ id, agent: { board, name }, task }: { id: string; agent: Agent; task: Task | null | undefined }): VNode {
  return (
    <TextForm
      draftKey={`stall:${board}:${name}`}
      label={`Tell ${name} how to go on`}
      verb="Send"
      undoable={{ id, doing: `Writing to ${name}`, done: `Sent to ${name}` }}
      send={(body, attempt) => post(board, { body, to: [`@${name}`], task: task?.ref }, attempt)}
    />
  );
}

function HowToRestart({ agent: { board, name } }: { agent: Agent }): VNode {
  return (
    <>
      <p class="muted">
        If it is a swarm’s, <code>aboard swarm up</code> starts it again. Otherwise resume its session, or tell a new one to run:
      </p>
      <Command board={board} words={`resume ${name}`} />
    </>
  );
}

function Blocked({ id, task, cancelled }: { id: string; task: Task; cancelled: string[] }): VNode {
  const params = { path: { board: task.board, task: task.ref } };
  const needs = task.needs.filter((needed) => !cancelled.includes(needed));
  return (
    <>
      <p class="muted">
        It will wait for ever for {listed(cancelled)}, unless you reopen {cancelled.length > 1 ? "those" : "that"}.
      </p>
      <div class="row wrap">
        <Cure
          text="Stop waiting"
          labels={{ id, doing: `Unblocking ${task.ref}`, done: `${task.ref} no longer waits for ${listed(cancelled)}` }}
          work={() => dataOf(api.PATCH("/v1/boards/{board}/tasks/{task}", { params, body: { needs } }))}
        />
        <button type="button" class="button" onClick={() => (dialog.value = <CancelDialog task={task} />)}>
          Cancel {task.ref}…
        </button>
      </div>
    </>
  );
}

function HeldByMode({ id, agent: { board, name, mode, owner } }: { id: string; agent: Agent }): VNode {
  const params = { path: { board, name } };
  return (
    <div class="row wrap">
      {owner === handle() && (
        <Cure
          text="Wake it when addressed"
          labels={{ id, doing: `Changing when ${name} wakes`, done: `${name} now wakes when addressed` }}
          work={() => dataOf(api.PATCH("/v1/boards/{board}/agents/{name}", { params, body: { mode: "focused" } }))}
        />
      )}
      <p class="muted">It is set to “{MODES[mode]}”.</p>
    </div>
  );
}

function StalledCure({ id, item: { agent, task, cause, cancelled = [] } }: { id: string; item: Item<"stalled"> }): VNode | null {
  if (cause === "blocked") return task ? <Blocked id={id} task={task} cancelled={cancelled} /> : null;
  if (!agent) return null;
  switch (cause) {
    case "idle":
    case "not_claimed":
      return <MessageForm id={id} agent={agent} task={task} />;
    case "no_session":
      return <HowToRestart agent={agent} />;
    case "delivery":
      return <HeldByMode id={id} agent={agent} />;
    case "not_woken":
      return (
        <>
          <p class="muted">
            On its machine, <code>aboard doctor</code> says why. A prompt typed in its terminal brings the mail.
          </p>
          <HowToAttach agent={agent} />
        </>
      );
    case "question":
    case "menu":
      return (
        <>
          <p class="muted">Only its terminal can settle that, and no message reaches it until then.</p>
          <HowToAttach agent={agent} />
        </>
      );
    case "paused":
      // The notice below every item of a paused board has the button.
      return null;
  }
}

function nextTryInWords(at: string | null | undefined): string {
  if (!at) return "No further try is known. A message makes it try again.";
  return Date.parse(at) > now.value ? `The next try is at ${timeOf(at)}. A message makes it try now.` : "The next try is due now.";
}

function UnclaimedCure({ id, item: { board, agent, more }, task }: { id: string; item: Item<"unclaimed">; task: Task }): VNode {
  return (
    <>
      {more > 0 && <p class="muted">And {counted(more, "unclaimed task")} besides.</p>}
      {agent ? (
        <div class="row">
          <Cure
            text={`Assign it to ${agent.name}`}
            labels={{ id, doing: `Assigning ${task.ref}`, done: `Assigned ${task.ref} to ${agent.name}` }}
            work={() => takeStep(task, { action: "assign", assignees: [agent.name] })}
          />
        </div>
      ) : (
        [<p class="muted">To start an agent for it, run this in the repository:</p>, <Command board={board} words={`start ${task.ref}`} />]
      )}
    </>
  );
}

function Cures({ id, item }: { id: string; item: StallItem }): VNode | null {
  const { agent, task } = item;
  switch (item.kind) {
    case "stalled":
      return <StalledCure id={id} item={item} />;
    case "exited":
      return agent ? <HowToRestart agent={agent} /> : null;
    case "unclaimed":
      return task ? <UnclaimedCure id={id} item={item} task={task} /> : null;
    case "limited":
      return (
        <>
          <p class="muted">{nextTryInWords(item.next_try)}</p>
          {agent && <MessageForm id={id} agent={agent} task={task} />}
        </>
      );
  }
}

/** The dialog starts with the present assignees ticked, so it waits for the board's members. */
function Reassign({ board, task }: { board: Board; task: Task }): VNode | null {
  const openBoard = useOpenBoard(board);
  return openBoard.members.data.value ? <AssignDialog openBoard={openBoard} task={task} /> : null;
}

export function Stall({ item }: { item: StallItem }): VNode {
  const { task, refused, last_words, withheld, coordinator } = item;
  const id = `stall:${item.id ?? ""}`;
  const board = boards.data.value?.find(({ name }) => name === item.board);
  const needsNoOtherAgent = item.kind === "stalled" && ["paused", "blocked", "question", "menu"].includes(item.cause);
  return (
    <>
      {task && <TaskLine board={item.board} task={task} />}
      {refused.map((action) => (
        <Quoted heading="It was refused" text={action} />
      ))}
      {last_words && <Quoted heading="It last said" text={last_words} />}
      {item.kind === "limited" && item.why && <Quoted heading="Its harness says" text={item.why} />}
      {withheld && (
        <p class="muted">
          Its words stay on its machine. There, <code>aboard servers relay NAME</code> changes that.
        </p>
      )}
      {coordinator && <p class="muted">{coordinator} was told first, and has not settled it.</p>}
      <Undoable id={id}>
        <Cures id={id} item={item} />
        {board && task && !needsNoOtherAgent && (
          <div class="row">
            <button type="button" class="link small" onClick={() => (dialog.value = <Reassign board={board} task={task} />)}>
              Assign {task.ref} to another…
            </button>
          </div>
        )}
      </Undoable>
    </>
  );
}
