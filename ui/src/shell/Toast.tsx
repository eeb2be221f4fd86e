import { CircleAlert, CircleCheck } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { RefusalText } from "../parts/Problem";
import { toast } from "../state/action";
import { isVisible } from "../state/clock";
import styles from "./Toast.module.css";

const DONE_MS = 3000;
const REFUSAL_MS = 10_000;

export function Toast(): VNode {
  const shown = toast.value;
  const element = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    if (!shown) return;
    // As a popover it is drawn above an open dialog.
    element.current?.hidePopover();
    element.current?.showPopover();
    // Hiding the tab sends a held decision, and its refusal must still be there when the person is back.
    if (!isVisible.value) return;
    const timer = setTimeout(() => (toast.value = undefined), typeof shown === "string" ? DONE_MS : REFUSAL_MS);
    return () => clearTimeout(timer);
  }, [shown, isVisible.value]);
  return (
    <div role="status">
      {shown && (
        <p ref={element} class={styles.toast} popover="manual">
          {typeof shown === "string" ? <CircleCheck class="good" /> : <CircleAlert class="bad" />}
          {typeof shown === "string" ? shown : <RefusalText of={shown} />}
        </p>
      )}
    </div>
  );
}
