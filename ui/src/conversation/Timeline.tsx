import { ArrowDown, ArrowUp } from "lucide-preact";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { dayOf, isVisible } from "../state/clock";
import { isTemporary } from "../state/live";
import type { Feed } from "./feed";
import { MessageRow } from "./MessageRow";
import { TaskSteps, stepsBetween, useTaskSteps } from "./TaskSteps";
import styles from "./Timeline.module.css";
import { type Reading, UNREAD_OFFSET_PX, Viewport } from "./viewport";

interface Props {
  feed: Feed;
  label: string;
  /** The message to highlight. */
  target?: number;
  reading?: Reading;
  isThread?: boolean;
  whenEmpty?: ComponentChildren;
}

/** For a list that moves no bookmark and keeps no place. */
const UNTRACKED: Reading = { readUpTo: 0, hasUnread: false, onRead: () => undefined, onMove: () => undefined };

/** Up and down go from message to message, so that Tab need not pass through each one's buttons. */
export function moveFocus(event: KeyboardEvent): void {
  const rows = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("[data-seq]")];
  const at = rows.indexOf(event.target as HTMLElement);
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || (at < 0 && event.target !== event.currentTarget)) return;
  event.preventDefault();
  (at < 0 ? rows.at(-1) : rows[at + step])?.focus();
}

export function Timeline({ feed, label, target, reading = UNTRACKED, isThread, whenEmpty }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const viewport = useMemo(() => new Viewport(feed, reading), [feed]);
  useLayoutEffect(() => (list.current ? viewport.attach(list.current) : undefined), [viewport]);
  useLayoutEffect(() => viewport.settle(), [viewport, feed.range.value, isVisible.value, dialog.value]);

  const { messages = [], hasOlder, hasNewer } = feed.range.value ?? {};
  const problem = feed.problem.value;
  const newAfter = viewport.newAfter.value ?? Infinity;
  const firstNew = messages.find(({ seq, sender }) => seq > newAfter && sender !== "self");
  const skippedFrom = viewport.skippedFrom.value;
  const log = useTaskSteps(feed);
  const steps = (after: number, before: number): VNode => {
    const run = stepsBetween(log, after, before);
    return <TaskSteps board={feed.board} steps={run} isCut={Boolean(log?.next) && run[0] === log?.events[0]} />;
  };
  return (
    <div class={styles.timeline}>
      <div ref={list} class={`scrolls ${styles.list}`} role="region" aria-label={label} tabIndex={0} onKeyDown={moveFocus}>
        <div class={isThread ? styles.messages : `${styles.messages} ${styles.fromTheEnd}`}>
          {problem && !isTemporary(problem) && (
            <div class={styles.problem}>
              <Problem of={problem} />
            </div>
          )}
          {feed.range.value && messages.length === 0 && whenEmpty}
          {hasOlder && (
            <button type="button" class={`button quiet ${styles.more}`} onClick={() => void feed.older()}>
              Earlier messages
            </button>
          )}
          {messages.map((message, index) => {
            const before = messages[index - 1];
            const day = dayOf(message.at);
            const startsDay = before ? dayOf(before.at) !== day : !hasOlder;
            const parent = isThread ? undefined : messages.find(({ seq }) => seq === message.reply_to);
            return (
              <Fragment key={message.seq}>
                {before && steps(before.seq, message.seq)}
                {!isThread && startsDay && <p class={styles.rule}>{day}</p>}
                {!before && !hasOlder && steps(0, message.seq)}
                {message === firstNew && (before || !hasOlder) && <p class={`${styles.rule} ${styles.new}`}>New since you looked</p>}
                <MessageRow message={message} parent={parent} isInThread={isThread} isTarget={message.seq === target} />
              </Fragment>
            );
          })}
          {!hasNewer && steps(messages.at(-1)?.seq ?? 0, Infinity)}
          {hasNewer && (
            <button type="button" class={`button quiet ${styles.more}`} onClick={() => void feed.newer()}>
              Later messages
            </button>
          )}
        </div>
      </div>
      {skippedFrom !== undefined && (
        <button
          type="button"
          class={`button ${styles.floating} ${styles.above}`}
          onClick={() => void feed.jumpTo({ seq: skippedFrom, offset: UNREAD_OFFSET_PX })}
        >
          <ArrowUp /> First unread
        </button>
      )}
      {!viewport.isAtEnd.value && messages.length > 0 && (
        <button type="button" class={`button ${styles.floating}`} onClick={() => void feed.jumpTo()}>
          <ArrowDown /> Newest
        </button>
      )}
    </div>
  );
}
