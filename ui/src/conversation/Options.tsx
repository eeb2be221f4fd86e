import { Check } from "lucide-preact";
import type { VNode } from "preact";
import type { Message } from "../api/types";
import { textDraftAt } from "../parts/TextForm";
import { sendUnlessUndone } from "../state/undo";
import styles from "./Options.module.css";
import { post } from "./post";

/** Names the answer to a question: both its draft and its `Undoable`. */
export function answerId({ board, seq }: Message): string {
  return `answer:${board}:${seq}`;
}

interface Props {
  message: Message;
  /** The question was put to this person. */
  canChoose: boolean;
  /** A box for an answer in words is shown too. What is typed there goes with the option. */
  hasWords?: boolean;
}

/** A decision's options, as buttons until one is chosen. It belongs inside an `Undoable`. */
export function Options({ message, canChoose, hasWords }: Props): VNode | null {
  const { board, seq, options, chosen, from } = message;
  if (!options) return null;
  const choose = (option: number, text: string): void => {
    const draft = textDraftAt(answerId(message));
    const body = hasWords ? draft.value.text : "";
    const labels = {
      id: answerId(message),
      doing: `Answering “${text}”${body ? ", with your words" : ""}`,
      done: `Answered ${from.name}: ${text}`,
    };
    sendUnlessUndone(labels, async () => {
      await post(board, { reply_to: seq, option, body }, draft.attempt());
      if (body === draft.value.text) draft.clear();
    });
  };
  return (
    <div class={`row wrap ${styles.options}`} role="group" aria-label="Options">
      {options.map((text, index) => {
        const option = index + 1;
        if (chosen?.option === option) {
          return (
            <span key={option} class={`${styles.option} ${styles.chosen}`}>
              <Check /> {text}
              <span class="unseen">, chosen by {chosen.by}</span>
            </span>
          );
        }
        if (chosen || !canChoose) {
          return (
            <span key={option} class={styles.option}>
              {text}
            </span>
          );
        }
        return (
          <button type="button" key={option} class="button" onClick={() => choose(option, text)}>
            {text}
          </button>
        );
      })}
    </div>
  );
}
