import { CornerUpRight, MessageSquare, Zap } from "lucide-preact";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Message, Receipt } from "../api/types";
import { isWaitingForMe } from "../attention/attention";
import { Markdown } from "../markdown/Markdown";
import { plainText } from "../markdown/parser";
import { Avatar } from "../parts/Avatar";
import { Undoable } from "../parts/Undoable";
import { counted } from "../parts/wording";
import { handle } from "../state/account";
import { momentOf, timeOf } from "../state/clock";
import { currentHrefWith, messageHref, taskHref } from "../state/route";
import styles from "./MessageRow.module.css";
import { MessageTools, toggleReaction } from "./MessageTools";
import { Options, answerId } from "./Options";
import { Receipts, useReceipts } from "./Receipts";

interface Props {
  message: Message;
  /** The message that this one replies to, if that is at hand. */
  parent?: Message;
  isInThread?: boolean;
  isTarget?: boolean;
  /** The message is shown as a search result, away from its neighbours. */
  isSearchResult?: boolean;
}

/** A question wants a reply until somebody answers it, or the person dismisses it. */
function wantsReply(message: Message, receipts: Receipt[] | undefined): boolean {
  if (!message.expects_reply || message.retracted) return false;
  if (isWaitingForMe(message)) return true;
  if (!receipts || receipts.some(({ state }) => state === "answered")) return false;
  return receipts.some(({ name, reason }) => name !== handle() && reason !== "removed");
}

function Heading({
  message,
  isSearchResult,
  receipts,
}: {
  message: Message;
  isSearchResult: boolean | undefined;
  receipts: Receipt[] | undefined;
}): VNode {
  const { board, seq, at, from, to, task } = message;
  return (
    <div class={styles.heading}>
      <b>{from.name}</b>
      {message.sender === "other_agent" && <span class="muted">{from.owner}’s agent</span>}
      {!to.includes("all") && <span class="muted clipped">to {to.map((whom) => whom.replace(/^@/, "")).join(", ")}</span>}
      <a class={`muted small ${styles.time}`} href={messageHref(board, seq)} title={`#${seq} · ${momentOf(at)}`} tabIndex={-1}>
        <time dateTime={at}>{isSearchResult ? momentOf(at) : timeOf(at)}</time>
      </a>
      {message.urgent && !message.retracted && (
        <span class="tag bad">
          <Zap /> Urgent
        </span>
      )}
      {wantsReply(message, receipts) && <span class="tag accent">Reply wanted</span>}
      {task && (
        <a class="tag" href={taskHref(board, task)}>
          {task}
        </a>
      )}
    </div>
  );
}

export function MessageRow({ message, parent, isInThread, isTarget, isSearchResult }: Props): VNode {
  const { board, seq, from, reply_to, reactions, replies } = message;
  const row = useRef<HTMLElement>(null);
  const receipts = useReceipts(row, message);
  const threadHref = currentHrefWith({ thread: seq, reply: undefined });
  return (
    <article
      ref={row}
      class={isTarget ? `${styles.message} ${styles.target}` : styles.message}
      data-seq={seq}
      tabIndex={-1}
      aria-label={`${from.name}, ${timeOf(message.at)}`}
    >
      {reply_to && !isInThread && (
        <a class={styles.quote} href={threadHref} tabIndex={-1}>
          <CornerUpRight />
          <span class="clipped">
            {parent ? [<b>{parent.from.name} </b>, parent.retracted ? "(retracted)" : plainText(parent.body)] : `In reply to #${reply_to}`}
          </span>
        </a>
      )}
      <span class={styles.avatar}>
        <Avatar name={from.name} isPerson={from.kind === "person"} />
      </span>
      <div class={styles.content}>
        <Heading message={message} isSearchResult={isSearchResult} receipts={receipts} />
        {message.retracted ? <i class="muted">This message was retracted.</i> : <Markdown text={message.body} board={board} />}
        {message.options && (
          <Undoable id={answerId(message)}>
            <Options message={message} canChoose={isWaitingForMe(message) || (receipts?.some(({ name }) => name === handle()) ?? false)} />
          </Undoable>
        )}
        <div class={styles.below}>
          {reactions.map(({ emoji, count, by }) => (
            <button
              type="button"
              key={emoji}
              class={styles.reaction}
              aria-pressed={by.includes(handle())}
              title={by.join(", ")}
              onClick={() => toggleReaction(message, emoji)}
            >
              {emoji} {count}
            </button>
          ))}
          {isSearchResult && (
            <a class={`link ${styles.replies}`} href={messageHref(board, seq)}>
              Show in the conversation
            </a>
          )}
          {replies > 0 && !isInThread && (
            <a class={`link ${styles.replies}`} href={threadHref}>
              <MessageSquare /> {counted(replies, "reply", "replies")}
            </a>
          )}
          <Receipts of={receipts} />
        </div>
      </div>
      <div class={styles.tools}>
        <MessageTools message={message} isInThread={isInThread} />
      </div>
    </article>
  );
}
