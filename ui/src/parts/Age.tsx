import type { VNode } from "preact";
import { age, momentOf } from "../state/clock";

export function Age({ at }: { at: string }): VNode {
  const span = age(at);
  return (
    <time dateTime={at} title={momentOf(at)}>
      {span ? `${span} ago` : "just now"}
    </time>
  );
}
