import { type ComponentChildren, type VNode, h } from "preact";

export function Part({ title, level = 3, children }: { title: string; level?: 2 | 3; children: ComponentChildren }): VNode {
  return (
    <section class="stack part">
      {h(`h${level}`, null, title)}
      {children}
    </section>
  );
}
