import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import styles from "./Empty.module.css";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class={styles.empty}>
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
