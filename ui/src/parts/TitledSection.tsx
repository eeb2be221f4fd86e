import { type ComponentChildren, type VNode, h } from "preact";
import styles from "./TitledSection.module.css";

export function TitledSection({ title, level = 3, children }: { title: string; level?: 2 | 3; children: ComponentChildren }): VNode {
  return (
    <section class={`stack ${styles.part}`}>
      {h(`h${level}`, { class: styles.title }, title)}
      {children}
    </section>
  );
}
