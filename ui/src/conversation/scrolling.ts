// Keeps the reader's place while messages come and go above and below it, and fetches more near either end.
import { type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Feed } from "./feed";

const NEAR_PX = 400;
const AT_END_PX = 24;

interface Anchor {
  seq: string;
  /** From the top of what is visible. */
  offset: number;
}

function rowOf(list: HTMLElement, seq: string): HTMLElement | null {
  return list.querySelector(`[data-seq="${seq}"]`);
}

/** Gives whether the newest message is in view. */
export function useScrolling(list: RefObject<HTMLElement | null>, feed: Feed, target: number | undefined): Signal<boolean> {
  const isAtEnd = useSignal(feed.isFollowing);
  const restore = useRef<() => void>(undefined);

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    let anchor: Anchor | undefined = target ? { seq: String(target), offset: element.clientHeight / 3 } : undefined;
    let [placedAt, isLoading] = [-1, false];
    const top = (row: Element): number => row.getBoundingClientRect().top - element.getBoundingClientRect().top;
    const left = (): number => element.scrollHeight - element.clientHeight - element.scrollTop;

    const note = (): void => {
      const row = [...element.querySelectorAll<HTMLElement>("[data-seq]")].find((it) => top(it) + it.offsetHeight > 0);
      anchor = row?.dataset.seq ? { seq: row.dataset.seq, offset: top(row) } : undefined;
      isAtEnd.value = feed.isFollowing = left() < AT_END_PX && feed.stretch.peek()?.hasNewer === false;
      placedAt = element.scrollTop;
    };
    const loadMore = (): void => {
      const { hasOlder, hasNewer } = feed.stretch.peek() ?? {};
      if (isLoading || feed.problem.peek() || element.clientHeight === 0) return;
      const more = hasOlder && element.scrollTop < NEAR_PX ? feed.older() : hasNewer && left() < NEAR_PX ? feed.newer() : undefined;
      isLoading = more !== undefined;
      void more?.then(() => (isLoading = false));
    };
    restore.current = () => {
      const row = anchor && rowOf(element, anchor.seq);
      if (feed.isFollowing) element.scrollTop = element.scrollHeight;
      else if (anchor && row) element.scrollTop += top(row) - anchor.offset;
      placedAt = element.scrollTop;
      isAtEnd.value = feed.isFollowing ||= left() < 1 && element.scrollTop === 0 && feed.stretch.peek()?.hasNewer === false;
    };
    const onScroll = (): void => {
      // Our own scrolling says nothing of where the reader wants to be.
      if (element.scrollTop !== placedAt) note();
      loadMore();
    };
    const sizes = new ResizeObserver(() => restore.current?.());
    for (const box of [element, ...element.children]) sizes.observe(box);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [feed]);

  useLayoutEffect(() => restore.current?.(), [feed.stretch.value]);
  return isAtEnd;
}
