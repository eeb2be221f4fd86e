import { CornerUpRight, Link, MessageSquare, Reply, SmilePlus, Zap } from "lucide-preact";
import type { VNode } from "preact";
import type { Message } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { copy } from "../parts/Copyable";
import { Markdown, plain } from "../parts/Markdown";
import { Menu } from "../parts/Menu";
import { handle } from "../state/account";
import { attempt } from "../state/action";
import { momentOf, timeOf } from "../state/clock";
import { here, messageHref, taskHref } from "../state/route";
import { Options } from "./Options";
import { react } from "./post";
import { Receipts } from "./Receipts";

const EMOJI = ["👍", "✅", "👀", "🎉", "❤️", "🤔", "👎", "🚀"];

interface Props {
  message: Message;
  /** What it replies to, if that is at hand. */
  parent?: Message;
  isInThread?: boolean;
  isTarget?: boolean;
  /** It is a search's result, out of its place. */
  isFound?: boolean;
}

function toggle(message: Message, emoji: string): void {
  const isMine = message.reactions.some((reaction) => reaction.emoji === emoji && reaction.by.includes(handle()));
  void attempt(() => react(message, emoji, isMine));
}

function Heading({ message, isFound }: Props): VNode {
  const { board, seq, at, from, to, task } = message;
  const isOthers = from.kind === "agent" && from.owner !== handle();
  return (
    <div class="heading">
      <b>{from.name}</b>
      {isOthers && <span class="muted">{from.owner}’s agent</span>}
      {!to.includes("all") && <span class="muted clipped">to {to.map((whom) => whom.replace(/^@/, "")).join(", ")}</span>}
      <a class="muted small" href={messageHref(board, seq)} title={`#${seq} · ${momentOf(at)}`} tabIndex={-1}>
        <time dateTime={at}>{isFound ? momentOf(at) : timeOf(at)}</time>
      </a>
      {message.urgent && (
        <span class="tag bad">
          <Zap /> Urgent
        </span>
      )}
      {message.expects_reply && <span class={message.replies ? "tag" : "tag accent"}>Reply wanted</span>}
      {task && (
        <a class="tag" href={taskHref(board, task)}>
          {task}
        </a>
      )}
    </div>
  );
}

function Tools({ message }: Props): VNode {
  const { board, seq } = message;
  return (
    <div class="tools">
      <Menu label="React" face={<SmilePlus />}>
        {(close) => (
          <div class="emoji">
            {EMOJI.map((emoji) => (
              <button
                type="button"
                key={emoji}
                onClick={() => {
                  toggle(message, emoji);
                  close();
                }}
              >
                {emoji}
              </button>
            ))}
          </div>
        )}
      </Menu>
      <a class="button quiet icon" href={here({ thread: seq })} aria-label="Reply" title="Reply">
        <Reply />
      </a>
      <button type="button" class="button quiet icon" aria-label="Copy the link" title="Copy the link" onClick={() => copy(`${location.origin}/${messageHref(board, seq)}`, "link")}>
        <Link />
      </button>
    </div>
  );
}

export function MessageRow(props: Props): VNode {
  const { message, parent, isInThread, isTarget, isFound } = props;
  const { board, seq, from, reply_to, reactions, replies } = message;
  const hasReplies = replies > 0 && !isInThread;
  return (
    <article class={isTarget ? "message target" : "message"} data-seq={seq} tabIndex={-1} aria-label={`${from.name}, ${timeOf(message.at)}`}>
      {reply_to && !isInThread && (
        <a class="quote muted" href={here({ thread: seq })} tabIndex={-1}>
          <CornerUpRight />
          <span class="clipped">{parent ? [<b>{parent.from.name} </b>, plain(parent.body)] : `In reply to #${reply_to}`}</span>
        </a>
      )}
      <Avatar name={from.name} isPerson={from.kind === "person"} />
      <div class="content">
        <Heading {...props} />
        {message.retracted ? <i class="muted">This message was retracted.</i> : <Markdown text={message.body} board={board} />}
        <Options message={message} />
        <div class="below">
          {reactions.map(({ emoji, count, by }) => (
            <button type="button" key={emoji} class="reaction" aria-pressed={by.includes(handle())} title={by.join(", ")} onClick={() => toggle(message, emoji)}>
              {emoji} {count}
            </button>
          ))}
          {isFound && (
            <a class="link replies" href={messageHref(board, seq)}>
              Show in the conversation
            </a>
          )}
          {hasReplies && (
            <a class="link replies" href={here({ thread: seq })}>
              <MessageSquare /> {replies} {replies === 1 ? "reply" : "replies"}
            </a>
          )}
          <Receipts message={message} />
        </div>
      </div>
      <Tools {...props} />
    </article>
  );
}
