import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import styles from "./SignedOutPage.module.css";

/** A page for somebody who is not signed in. */
export function SignedOutPage({ tab, title, children }: { tab: string; title: string; children: ComponentChildren }): VNode {
  useEffect(() => {
    document.title = `${tab} · aboard`;
  }, [tab]);
  return (
    <main class={styles.page}>
      <div class={`stack ${styles.card}`}>
        <img src="/assets/icon.svg" alt="" width={40} height={40} />
        <h1 class={styles.title}>{title}</h1>
        {children}
      </div>
    </main>
  );
}
