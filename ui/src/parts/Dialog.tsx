import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import styles from "./Dialog.module.css";

/** The dialog that is open. `App` draws it. */
export const dialog = signal<VNode>();

export function closeDialog(): void {
  document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
}

/** A press on the dialog's scrollbar or border has the same target as one on its backdrop. */
function isOnBackdrop({ target, clientX, clientY }: MouseEvent, element: HTMLDialogElement): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return target === element && (clientX < left || clientX > right || clientY < top || clientY > bottom);
}

export function Dialog({
  title,
  class: className = styles.dialog,
  children,
}: {
  title?: string;
  class?: string;
  children: ComponentChildren;
}): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  const onClose = (): void => {
    if (!element.current?.open) dialog.value = undefined;
  };
  const onMouseDown = (event: MouseEvent): void => {
    const isOutside = element.current !== null && isOnBackdrop(event, element.current);
    // A stray click must not close a form, nor the second half of the double click that opened the dialog.
    if (isOutside && event.detail < 2 && !element.current?.querySelector("form")) closeDialog();
  };
  return (
    <dialog ref={element} class={className} aria-label={title ?? "Navigation"} onClose={onClose} onMouseDown={onMouseDown}>
      {title ? (
        <div class={`stack ${styles.content}`}>
          <div class="row">
            <h2 class={`grow ${styles.title}`}>{title}</h2>
            <button type="button" class="button quiet icon" aria-label="Close" onClick={closeDialog}>
              <X />
            </button>
          </div>
          {children}
        </div>
      ) : (
        children
      )}
    </dialog>
  );
}
