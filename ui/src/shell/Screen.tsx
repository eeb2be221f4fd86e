import { Compass, Menu } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { attention } from "../attention/attention";
import { Dialog, dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import styles from "./Screen.module.css";
import { Sidebar } from "./Sidebar";

/** The bar at the top of every screen. It also names the tab. */
export function Header({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  const count = attention.data.value?.length ?? 0;
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${title} · aboard`;
  }, [count, title]);
  const drawer = (
    <Dialog class={styles.drawer}>
      <Sidebar />
    </Dialog>
  );
  return (
    <header class={styles.header}>
      <button
        type="button"
        class={`button quiet icon narrow-only ${styles.opener}`}
        aria-label="Navigation"
        onClick={() => (dialog.value = drawer)}
      >
        <Menu />
        {count > 0 && <span class={styles.dot} />}
      </button>
      <h1 class="clipped" tabIndex={-1}>
        {title}
      </h1>
      {children}
    </header>
  );
}

export function NotFound(): VNode {
  return (
    <>
      <Header title="Not found" />
      <Empty icon={Compass} title="There is nothing at this address">
        <p>It may be mistyped, or on a private board that you are not on.</p>
        <a class="button" href="#/">
          Go to the start
        </a>
      </Empty>
    </>
  );
}
