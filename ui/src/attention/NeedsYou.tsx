import "./attention.css";
import { Bell, CheckCheck, ClipboardCheck, Hourglass, KeyRound, Laptop, type LucideIcon, MessageCircleQuestion, Repeat, ShieldAlert } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { AttentionItem } from "../api/types";
import { Options } from "../conversation/Options";
import { post } from "../conversation/post";
import { takeDispatchStep } from "../devices/data";
import { Trouble } from "../devices/Dispatch";
import { Age } from "../parts/Age";
import { Empty } from "../parts/Empty";
import { Markdown } from "../parts/Markdown";
import { Problem } from "../parts/Problem";
import { TextForm } from "../parts/TextForm";
import { Header } from "../shell/Screen";
import { attempt } from "../state/action";
import { timeOf } from "../state/clock";
import { href, messageHref, taskHref } from "../state/route";
import { EvidenceList } from "../tasks/Evidence";
import { Verdict, takeStep } from "../tasks/Steps";
import { staleness } from "../tasks/words";
import { attention, headline, isNotifying, keyOf, setNotifying } from "./attention";

const LOOKS: Record<AttentionItem["kind"], [LucideIcon, string]> = {
  decision: [MessageCircleQuestion, "accent"],
  review: [ClipboardCheck, "good"],
  permission: [ShieldAlert, "warn"],
  brake: [Repeat, "bad"],
  stale: [Hourglass, "warn"],
  grant: [KeyRound, "accent"],
  dispatch: [Laptop, "warn"],
};

function Body({ item }: { item: AttentionItem }): VNode {
  const { board } = item;
  switch (item.kind) {
    case "decision": {
      const { message } = item;
      const reply = (body: string, attempt: string): Promise<unknown> => post(board, { body, reply_to: message.seq }, attempt);
      return (
        <>
          <Markdown text={message.body} board={board} />
          <Options message={message} />
          <TextForm place={`answer:${board}:${message.seq}`} label={message.options ? "Or answer in your own words" : "Your answer"} verb="Reply" send={reply} />
        </>
      );
    }
    case "review":
      return (
        <>
          <h3>{item.task.title}</h3>
          <Markdown text={item.task.report ?? ""} board={board} />
          <EvidenceList links={item.task.evidence} />
          <Verdict task={item.task} />
        </>
      );
    case "stale":
      return (
        <>
          <h3>{item.task.title}</h3>
          <p class="muted">{staleness(item.task)}</p>
          <div class="row">
            <button type="button" class="button" onClick={() => void attempt(() => takeStep(item.task, { action: "assign", assignees: [] }))}>
              Free it for anybody
            </button>
          </div>
        </>
      );
    case "permission":
      return <p class="muted">Answer the prompt in its terminal. Until then its turn stands still.</p>;
    case "brake": {
      const { from, to, until } = item.brake;
      const write = (body: string, attempt: string): Promise<unknown> => post(board, { body, to: [`@${from}`, `@${to}`] }, attempt);
      return (
        <>
          <p class="muted">
            The loop brake holds {from}’s messages until {timeOf(until)}. A word from you lifts it.
          </p>
          <TextForm place={`brake:${board}:${from}:${to}`} label="Tell them how to go on" verb="Send" send={write} />
        </>
      );
    }
    case "dispatch":
      return (
        <>
          <Trouble dispatch={item.dispatch} />
          {!["waiting", "uncertain"].includes(item.dispatch.state) && (
            <div class="row">
              <button type="button" class="button" onClick={() => void attempt(() => takeDispatchStep(item.dispatch, { action: "cancel" }))}>
                Dismiss
              </button>
            </div>
          )}
        </>
      );
    case "grant": {
      const { id, agent, scopes, tasks, sessions } = item.grant;
      const params = { path: { board, grant: id } };
      const confirm = (): Promise<unknown> => answer(api.POST("/v1/boards/{board}/grants/{grant}/confirm", { params }));
      const revoke = (): Promise<unknown> => answer(api.DELETE("/v1/boards/{board}/grants/{grant}", { params }));
      return (
        <>
          <p class="muted">
            The session that is now {agent} would have “{scopes.join(", ")}” on {[...tasks, ...sessions].join(", ") || "the whole board"}.
          </p>
          <div class="row">
            <button type="button" class="button primary" onClick={() => void attempt(confirm, "Confirmed")}>
              Confirm
            </button>
            <button type="button" class="button" onClick={() => void attempt(revoke, "Revoked")}>
              Revoke
            </button>
          </div>
        </>
      );
    }
  }
}

function placeOf(item: AttentionItem): string {
  if (item.kind === "decision") return messageHref(item.board, item.message.seq);
  if (item.kind === "dispatch") return href(["devices", item.dispatch.id]);
  return "task" in item ? taskHref(item.board, item.task.ref) : href(["boards", item.board]);
}

function Need({ item }: { item: AttentionItem }): VNode {
  const [Icon, tone] = LOOKS[item.kind];
  return (
    <li class="need">
      <span class={`need-mark ${tone}`}>
        <Icon />
      </span>
      <div class="row wrap">
        <h2 class="grow">
          <a href={placeOf(item)}>{headline(item)}</a>
        </h2>
        <span class="muted small">
          #{item.board} {item.since && ["· ", <Age at={item.since} />]}
        </span>
      </div>
      <div class="stack">
        <Body item={item} />
      </div>
    </li>
  );
}

export function NeedsYou(): VNode {
  const items = attention.data.value;
  return (
    <>
      <Header title="Needs you">
        <p class="grow clipped muted">{items?.length ? "What has waited longest comes first" : ""}</p>
        {!isNotifying() && (
          <button type="button" class="button quiet" onClick={() => void setNotifying(true)}>
            <Bell /> Notify me
          </button>
        )}
      </Header>
      {!items && <Problem of={attention.problem.value} />}
      {items?.length === 0 && (
        <Empty icon={CheckCheck} title="Nothing needs you">
          <p>Decisions, tasks to accept, permission prompts and loop brakes show up here, from all your boards.</p>
        </Empty>
      )}
      {items && items.length > 0 && (
        <div class="scrolls">
          <ul class="needs">
            {items.map((item) => (
              <Need key={keyOf(item)} item={item} />
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
