import { Check } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Message } from "../api/types";
import { Problem } from "../parts/Problem";
import { useAction } from "../state/action";
import { post } from "./post";

/** A decision's options, as buttons until one is chosen. */
export function Options({ message: { board, seq, options, chosen, sender } }: { message: Message }): VNode | null {
  const [action, attempt] = [useAction(), useMemo(() => crypto.randomUUID(), [])];
  if (!options) return null;
  return (
    <>
      <div class="row wrap options" role="group" aria-label="Options">
        {options.map((text, index) => {
          const option = index + 1;
          if (chosen || sender === "self") {
            return (
              <span key={option} class={chosen?.option === option ? "option chosen" : "option"}>
                {chosen?.option === option && <Check />} {text}
                {chosen?.option === option && <span class="unseen">, chosen by {chosen.by}</span>}
              </span>
            );
          }
          return (
            <button type="button" key={option} class="button" onClick={() => action.run(() => post(board, { reply_to: seq, option }, attempt))}>
              {text}
            </button>
          );
        })}
      </div>
      <Problem of={action.problem} />
    </>
  );
}
