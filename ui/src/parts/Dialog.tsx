import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The one that is open. The shell draws it. */
export const dialog = signal<VNode>();

export function closeDialog(): void {
  document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
}

export function Dialog({ title, class: look = "dialog", children }: { title?: string; class?: string; children: ComponentChildren }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      class={look}
      aria-label={title ?? "Navigation"}
      onClose={() => {
        if (!element.current?.open) dialog.value = undefined;
      }}
      onPointerDown={({ target }) => {
        if (target === element.current) closeDialog();
      }}
    >
      {title ? (
        <div class="stack">
          <div class="row">
            <h2 class="grow">{title}</h2>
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
