import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { readJson, writeJson } from "../state/storage";

interface Position {
  top: number;
  left: number;
}

interface Props {
  /** Names the scroll position, which this tab keeps over a reload and a visit to another screen. */
  positionKey: string;
  label: string;
  class?: string;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

/** Restores the scroll position stored under `name`, and stores each new one until the returned function is called. */
function keepPosition(element: HTMLElement, name: string): () => void {
  let wanted = (readJson(sessionStorage, name) as Position | undefined) ?? { top: 0, left: 0 };
  let placed = wanted;
  const current = (): Position => ({ top: element.scrollTop, left: element.scrollLeft });
  const restore = (): void => {
    element.scrollTo(wanted);
    placed = current();
    const isThere = Math.abs(placed.top - wanted.top) < 1 && Math.abs(placed.left - wanted.left) < 1;
    if (isThere) arrivals.disconnect();
  };
  const onScroll = (): void => {
    // Our own scrolling says nothing of where the reader wants to be.
    if (element.scrollTop === placed.top && element.scrollLeft === placed.left) return;
    arrivals.disconnect();
    wanted = current();
    placed = wanted;
    writeJson(sessionStorage, name, wanted);
  };
  // The content comes in several answers, and may at first be too short to scroll that far.
  const arrivals = new MutationObserver(restore);
  arrivals.observe(element, { childList: true, subtree: true });
  restore();
  element.addEventListener("scroll", onScroll, { passive: true });
  return () => {
    arrivals.disconnect();
    element.removeEventListener("scroll", onScroll);
  };
}

/** The part of a screen that scrolls. */
export function Scroller({ positionKey, label, class: className = "", onKeyDown, children }: Props): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (element.current ? keepPosition(element.current, `scroll:${positionKey}`) : undefined), [positionKey]);
  return (
    <div ref={element} class={`scrolls ${className}`} role="region" aria-label={label} tabIndex={0} onKeyDown={onKeyDown}>
      {children}
    </div>
  );
}
