import { LoaderCircle, MessageCircleQuestion, SendHorizontal, Zap } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { plainText } from "../markdown/parser";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { isComposing, isSendKey } from "../parts/keys";
import { handle } from "../state/account";
import { useAction } from "../state/action";
import { draftAt } from "../state/draft";
import { type OpenBoard, memberNames } from "../state/openBoard";
import styles from "./Composer.module.css";
import { post } from "./post";
import { type OpenThread, leadingTargets, likelyParent, parentOf, replyTargets } from "./recipients";
import { Suggestions, useCompletion } from "./Suggestions";

interface Fields {
  text: string;
  /** Targets that were picked from the list, with spaces between. */
  to?: string;
  urgent?: boolean;
  expectsReply?: boolean;
  /** In a thread, what the box was replying to when the person began to type. */
  startedAt?: number;
}

interface Props {
  openBoard: OpenBoard;
  thread?: OpenThread;
  task?: string;
  onSent: () => void;
}

/** The choices of whom to write to. Each is one target or several, with spaces between. */
function audiences(openBoard: OpenBoard, thread: OpenThread | undefined): string[] {
  const others = memberNames(openBoard).filter((name) => name !== handle());
  const agents = openBoard.members.data.value?.agents ?? [];
  const roles = openBoard.board.roles.length > 1 ? agents.map(({ role }) => `role:${role}`) : [];
  const inThread = others.filter((name) => thread?.messages.some(({ from }) => from.name === name));
  const wholeThread = inThread.map((name) => `@${name}`).join(" ");
  return ["all", wholeThread, ...others.map((name) => `@${name}`), ...roles].filter(Boolean);
}

function describe(audience: string): string {
  if (!audience) return "To its author";
  const targets = audience.split(" ").map((target) => (target === "all" ? "everybody" : target));
  return `To ${targets.join(", ")}`;
}

export function Composer({ openBoard, thread, task, onSent }: Props): VNode {
  const board = openBoard.board.name;
  // A thread's draft is named after its first message, since it can be opened from any.
  const draft = draftAt<Fields>(`${board}:${thread?.first.seq ?? ""}`, { text: "" });
  const action = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  const { text, urgent, expectsReply, startedAt } = draft.value;
  useLayoutEffect(() => {
    if (thread) field.current?.focus();
  }, [thread?.first.seq, thread?.picked]);

  const people = openBoard.members.data.value?.people ?? [];
  const named = leadingTargets(text);
  const parent = thread && parentOf(thread, startedAt, named);
  const unnamed = parent ? replyTargets(parent, people) : ["all"];
  const audience = draft.value.to ?? (named.length > 0 ? named : unnamed).join(" ");

  const setText = (typed: string): void => {
    // The list would otherwise overrule a name that is typed after it was used.
    const hasNewName = leadingTargets(typed).length > 0 && leadingTargets(typed).join() !== named.join();
    const to = hasNewName ? undefined : draft.value.to;
    draft.change({ text: typed, to, startedAt: thread && typed ? (startedAt ?? likelyParent(thread).seq) : undefined });
  };
  const others = memberNames(openBoard).filter((name) => name !== handle());
  const completion = useCompletion(field, others, setText);

  const send = (allowSecret: boolean): void => {
    if (!text.trim()) return;
    const body = {
      body: text,
      to: audience ? audience.split(" ") : undefined,
      reply_to: parent?.seq,
      task,
      urgent,
      expects_reply: expectsReply,
      allow_secret: allowSecret,
    };
    action.run(async () => {
      await post(board, body, draft.attempt());
      // The person may have left a slow send, come back to this box and typed something else.
      if (draft.value.text === text) draft.clear();
      onSent();
    });
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    send(false);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (completion.takeKey(event)) event.stopPropagation();
    else if (isSendKey(event)) send(false);
    else if (event.key === "ArrowUp" && !text)
      field.current?.closest("[data-pane]")?.querySelector<HTMLElement>("[data-seq]:last-of-type")?.focus();
    else return;
    event.preventDefault();
  };

  const label = parent ? `Reply to #${parent.seq}` : `Message ${board}${task ? ` about ${task}` : ""}`;
  const isCompleting = completion.matches.length > 0;
  return (
    <form class={styles.composer} onSubmit={onSubmit}>
      <Problem of={action.problem} />
      {action.problem?.code === "message_has_secret" && (
        <div class="actions">
          <button type="button" class="button danger" onClick={() => send(true)}>
            Send it anyway
          </button>
        </div>
      )}
      <div class={styles.box}>
        <Suggestions of={completion} people={people} />
        {parent && (
          <p class={`clipped muted small ${styles.parent}`}>
            Replying to <b>{parent.from.name}</b>: {plainText(parent.body)}
          </p>
        )}
        <textarea
          ref={field}
          class={styles.text}
          rows={1}
          aria-label={label}
          placeholder={label}
          aria-autocomplete="list"
          aria-controls={isCompleting ? completion.listId : undefined}
          aria-activedescendant={isCompleting ? `${completion.listId}-${completion.picked}` : undefined}
          value={text}
          readOnly={action.isBusy}
          onKeyDown={onKeyDown}
          onBlur={completion.dismiss}
          onClick={completion.dismiss}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            completion.follow();
          }}
        />
        <div class={`row ${styles.controls}`}>
          <Select
            label="Whom it is for"
            value={audience}
            options={[...new Set([...audiences(openBoard, thread), audience])].map((choice) => [choice, describe(choice)] as const)}
            onPick={(to) => draft.change({ to })}
          />
          <button
            type="button"
            class="button quiet"
            aria-label="Reply wanted"
            title="Reply wanted"
            aria-pressed={!!expectsReply}
            onClick={() => draft.change({ expectsReply: !expectsReply })}
          >
            <MessageCircleQuestion /> <span class={styles.buttonText}>Reply wanted</span>
          </button>
          <button
            type="button"
            class="button quiet"
            aria-label="Urgent"
            title="Urgent"
            aria-pressed={!!urgent}
            onClick={() => draft.change({ urgent: !urgent })}
          >
            <Zap /> <span class={styles.buttonText}>Urgent</span>
          </button>
          <span class={`muted small ${styles.status}`} role="status">
            {action.isBusy && "Sending…"}
          </span>
          <button class="button primary icon" aria-label="Send" disabled={!text.trim()}>
            {action.isBusy ? <LoaderCircle class="spinning" /> : <SendHorizontal />}
          </button>
        </div>
      </div>
    </form>
  );
}
