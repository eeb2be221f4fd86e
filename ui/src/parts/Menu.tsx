import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  face: ComponentChildren;
  class?: string;
  /** Drawn only while it is open. */
  children: (close: () => void) => ComponentChildren;
}

/** The browser's own popover, which handles Escape, a click outside and the order of focus. */
export function Menu({ label, face, class: look = "button quiet icon", children }: Props): VNode {
  const [id, isOpen] = [useId(), useSignal(false)];
  return (
    <>
      <button type="button" class={look} popovertarget={id} aria-label={label} title={label}>
        {face}
      </button>
      <div id={id} class="menu" popover="auto" onBeforeToggle={({ newState }) => (isOpen.value = newState === "open")}>
        {isOpen.value && children(() => document.getElementById(id)?.hidePopover())}
      </div>
    </>
  );
}
