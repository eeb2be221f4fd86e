import { CircleAlert } from "lucide-preact";
import type { VNode } from "preact";
import type { Refusal } from "../api/client";

export function Problem({ of }: { of: Refusal | undefined }): VNode | null {
  if (!of) return null;
  // Hints that name a command or a route are for a terminal, and this page has its own way to each of them.
  const hint = /aboard |--|\/v1\//.test(of.hint) ? "" : of.hint;
  return (
    <p class="problem" role="alert">
      <CircleAlert />
      <span>
        {of.message} {hint}
      </span>
    </p>
  );
}
