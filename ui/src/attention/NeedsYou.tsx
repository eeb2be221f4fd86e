import { useSignal } from "@preact/signals";
import {
  Bell,
  CheckCheck,
  CirclePause,
  ClipboardCheck,
  ClipboardList,
  CloudOff,
  Hourglass,
  KeyRound,
  Laptop,
  LogOut,
  type LucideIcon,
  MessageCircleQuestion,
  Repeat,
  ShieldAlert,
} from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { AttentionItem } from "../api/types";
import { Age } from "../parts/Age";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { PausedNotice } from "../shell/BoardSettings";
import { Header } from "../shell/Screen";
import { href, messageHref, taskHref } from "../state/route";
import { attention, headline, isNotifying, keyOf, setNotifying } from "./attention";
import { NeedBody } from "./NeedBody";
import styles from "./NeedsYou.module.css";

const ICONS_AND_TONES: Record<AttentionItem["kind"], [LucideIcon, string]> = {
  decision: [MessageCircleQuestion, styles.accent],
  review: [ClipboardCheck, styles.good],
  permission: [ShieldAlert, styles.warn],
  brake: [Repeat, styles.bad],
  stale: [Hourglass, styles.warn],
  grant: [KeyRound, styles.accent],
  dispatch: [Laptop, styles.warn],
  rule: [Laptop, styles.warn],
  stalled: [CirclePause, styles.warn],
  limited: [CloudOff, styles.warn],
  exited: [LogOut, styles.bad],
  unclaimed: [ClipboardList, styles.accent],
};
/** Deciding one of these wakes an agent, unless its board is paused. */
const WAKING_KINDS: AttentionItem["kind"][] = ["decision", "review", "brake", "stale", "stalled", "limited", "exited", "unclaimed"];
/** About as long as it takes to notice that the screen has changed. */
const REACTION_MS = 500;

function hrefOf(item: AttentionItem): string {
  if (item.kind === "decision") return messageHref(item.board, item.message.seq);
  if (item.kind === "dispatch") return href(["devices", item.dispatch.id]);
  if (item.kind === "rule") return taskHref(item.board, item.refusal.task);
  return "task" in item && item.task ? taskHref(item.board, item.task.ref) : href(["boards", item.board]);
}

function Need({ item }: { item: AttentionItem }): VNode {
  const [Icon, tone] = ICONS_AND_TONES[item.kind];
  return (
    <li class={styles.need}>
      <span class={`${styles.icon} ${tone}`}>
        <Icon />
      </span>
      <div class={`row wrap ${styles.heading}`}>
        <h2 class="grow">
          <a href={hrefOf(item)}>{headline(item)}</a>
        </h2>
        <span class="muted small">
          #{item.board} {item.since && ["· ", <Age at={item.since} />]}
        </span>
      </div>
      <div class={`stack ${styles.body}`}>
        <NeedBody item={item} />
        {WAKING_KINDS.includes(item.kind) && <PausedNotice board={item.board} />}
      </div>
    </li>
  );
}

/** True for a moment after an item has taken another's place, when a click is probably meant for the one that was there. */
function useIsMoving(keys: string[]): boolean {
  const isMoving = useSignal(false);
  const before = useRef(keys);
  const timer = useRef(0);
  useLayoutEffect(() => {
    const hasMoved = keys.some((key, index) => index < before.current.length && key !== before.current[index]);
    before.current = keys;
    if (!hasMoved) return;
    isMoving.value = true;
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => (isMoving.value = false), REACTION_MS);
  });
  return isMoving.value;
}

export function NeedsYou(): VNode {
  const items = attention.data.value;
  const isMoving = useIsMoving(items?.map(keyOf) ?? []);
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
          <p>Questions, tasks to accept, permission prompts and work that stands still show up here, from all your boards.</p>
        </Empty>
      )}
      {items && items.length > 0 && (
        <Scroller positionKey="needs-you" label="What needs you">
          <ul class={isMoving ? `${styles.needs} ${styles.moving}` : styles.needs}>
            {items.map((item) => (
              <Need key={keyOf(item)} item={item} />
            ))}
          </ul>
        </Scroller>
      )}
    </>
  );
}
