import { useSignal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  buttonContent: ComponentChildren;
  class?: string;
  /** The items, which are drawn only while the menu is open. */
  children: ComponentChildren;
}

/** The browser's own popover, which handles Escape, a click outside and the order of focus. */
export function Menu({ label, buttonContent, class: className = "button quiet icon", children }: Props): VNode {
  const id = useId();
  const isOpen = useSignal(false);
  return (
    <>
      <button type="button" class={className} popovertarget={id} aria-label={label} title={label}>
        {buttonContent}
      </button>
      <div id={id} class="menu" popover="auto" onBeforeToggle={({ newState }) => (isOpen.value = newState === "open")}>
        {isOpen.value && children}
      </div>
    </>
  );
}

/** Closes the menu in which a click landed. */
export function closeMenu({ currentTarget }: { currentTarget: HTMLElement }): void {
  currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
}

export function MenuItem({ icon: Icon, text, onPick }: { icon: LucideIcon; text: string; onPick: () => void }): VNode {
  const onClick = (event: { currentTarget: HTMLElement }): void => {
    closeMenu(event);
    onPick();
  };
  return (
    <button type="button" class="menu-item" onClick={onClick}>
      <Icon /> {text}
    </button>
  );
}
