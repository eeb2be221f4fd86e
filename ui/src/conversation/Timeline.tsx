import { ArrowDown, ArrowUp } from "lucide-preact";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Message } from "../api/types";
import { Problem } from "../parts/Problem";
import { markRead } from "../state/account";
import { dayOf, isVisible } from "../state/clock";
import { isPassing } from "../state/live";
import { messageHref } from "../state/route";
import type { Feed } from "./feed";
import { MessageRow } from "./MessageRow";
import { useScrolling } from "./scrolling";

interface Props {
  feed: Feed;
  label: string;
  target?: number;
  /** How far the person had read when they came. Only the whole conversation has this, and moves their bookmark. */
  readUpTo?: number;
  isThread?: boolean;
  whenEmpty?: ComponentChildren;
}

/** Up and down go from message to message, so that Tab need not pass through each one's buttons. */
export function moveFocus(event: KeyboardEvent): void {
  const rows = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("[data-seq]")];
  const at = rows.indexOf(event.target as HTMLElement);
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || (at < 0 && event.target !== event.currentTarget)) return;
  event.preventDefault();
  (at < 0 ? rows.at(-1) : rows[at + step])?.focus();
}

export function Timeline({ feed, label, target, readUpTo, isThread, whenEmpty }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const isAtEnd = useScrolling(list, feed, target);
  const { messages = [], hasOlder, hasNewer } = feed.stretch.value ?? {};
  const [newest, problem] = [messages.at(-1)?.seq, feed.problem.value];
  useEffect(() => {
    if (readUpTo !== undefined && newest && isAtEnd.value && isVisible.value) markRead(feed.board, newest);
  }, [newest, isAtEnd.value, isVisible.value]);

  const isNew = ({ seq, sender }: Message): boolean => readUpTo !== undefined && seq > readUpTo && sender !== "self";
  const firstNew = messages.find(isNew);
  const isNewAbove = hasOlder && readUpTo !== undefined && (messages[0]?.seq ?? 0) > readUpTo + 1 && target === undefined;
  return (
    <div class="timeline">
      <div ref={list} class="scrolls" role="region" aria-label={label} tabIndex={0} onKeyDown={moveFocus}>
        <div class={isThread ? "messages" : "messages from-the-end"}>
          {problem && !isPassing(problem) && <Problem of={problem} />}
          {feed.stretch.value && messages.length === 0 && whenEmpty}
          {hasOlder && (
            <button type="button" class="button quiet more" onClick={() => void feed.older()}>
              Earlier messages
            </button>
          )}
          {messages.map((message, index) => {
            const [before, day] = [messages[index - 1], dayOf(message.at)];
            const parent = isThread ? undefined : messages.find(({ seq }) => seq === message.reply_to);
            return (
              <Fragment key={message.seq}>
                {!isThread && (before ? dayOf(before.at) !== day : !hasOlder) && <p class="rule">{day}</p>}
                {message === firstNew && !isNewAbove && <p class="rule new">New since you looked</p>}
                <MessageRow message={message} parent={parent} isInThread={isThread} isTarget={message.seq === target} />
              </Fragment>
            );
          })}
          {hasNewer && (
            <button type="button" class="button quiet more" onClick={() => void feed.newer()}>
              Later messages
            </button>
          )}
        </div>
      </div>
      {isNewAbove && isAtEnd.value && (
        <a class="button floating above" href={messageHref(feed.board, readUpTo + 1)}>
          <ArrowUp /> First new since you looked
        </a>
      )}
      {!isAtEnd.value && messages.length > 0 && (
        <button type="button" class="button floating" onClick={() => void feed.newest()}>
          <ArrowDown /> Newest
        </button>
      )}
    </div>
  );
}
