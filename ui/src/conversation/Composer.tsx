import { useSignal } from "@preact/signals";
import { MessageCircleQuestion, SendHorizontal, Zap } from "lucide-preact";
import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Avatar } from "../parts/Avatar";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { isSendKey } from "../parts/TextForm";
import { handle } from "../state/account";
import { useAction } from "../state/action";
import { useDraft } from "../state/kept";
import type { Place } from "../state/place";
import { post } from "./post";

const OFFERED = 6;

interface Props {
  place: Place;
  replyTo?: number;
  task?: string;
  onSent: () => void;
}

export function Composer({ place: { board, members }, replyTo, task, onSent }: Props): VNode {
  const [draft, action, listId] = [useDraft(`${board.name}:${replyTo ?? ""}`), useAction(), useId()];
  const field = useRef<HTMLTextAreaElement>(null);
  /** Where the caret was after the last key, or -1 once the suggestions are dismissed. */
  const [caret, picked] = [useSignal(-1), useSignal(0)];
  const { text, attempt, urgent, expectsReply } = draft.value;
  const { agents = [], people = [] } = members.data.value ?? {};
  const names = [...agents.map(({ name }) => name), ...people.filter((name) => name !== handle())];
  useLayoutEffect(() => {
    if (replyTo) field.current?.focus();
  }, [replyTo]);

  // A person's message to all wakes every agent, which is not what one that starts with a name means.
  const leading = /^\s*@([\w-]+)/.exec(text)?.[1]?.toLowerCase();
  const to = draft.value.to ?? (leading && names.includes(leading) ? `@${leading}` : "all");
  const targets = new Set(["all", ...names.map((name) => `@${name}`), ...(board.roles.length > 1 ? agents.map(({ role }) => `role:${role}`) : []), to]);

  const typed = caret.value < 0 ? undefined : /(?:^|[\s(])@([\w-]*)$/.exec(text.slice(0, caret.value))?.[1]?.toLowerCase();
  const matches = typed === undefined ? [] : names.filter((name) => name.startsWith(typed)).slice(0, OFFERED);
  const complete = (name: string): void => {
    field.current?.setRangeText(`${name} `, caret.value - (typed?.length ?? 0), caret.value, "end");
    draft.set({ ...draft.value, text: field.current?.value ?? text });
    caret.value = -1;
  };

  const submit = (event: Event): void => {
    event.preventDefault();
    if (!text.trim()) return;
    const body = { body: text, to: replyTo ? undefined : [to], reply_to: replyTo, task, urgent, expects_reply: expectsReply };
    action.run(async () => {
      await post(board.name, body, attempt);
      draft.set();
      onSent();
    });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [match, step] = [matches[picked.value], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (match && step) picked.value = (picked.value + step + matches.length) % matches.length;
    else if (match && (event.key === "Tab" || isSendKey(event))) complete(match);
    else if (match && event.key === "Escape") caret.value = -1;
    else if (isSendKey(event)) submit(event);
    else if (step === -1 && !text) field.current?.closest(".pane")?.querySelector<HTMLElement>("[data-seq]:last-of-type")?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const label = replyTo ? `Reply to #${replyTo}` : `Message ${board.name}${task ? ` about ${task}` : ""}`;
  return (
    <form class="composer" onSubmit={submit}>
      <Problem of={action.problem} />
      <div class="box">
        {matches.length > 0 && (
          <ul id={listId} class="menu suggestions" role="listbox" aria-label="Members">
            {matches.map((name, index) => (
              <li
                key={name}
                id={`${listId}-${index}`}
                class="menu-item"
                role="option"
                aria-selected={index === picked.value}
                onPointerDown={(event) => {
                  event.preventDefault();
                  complete(name);
                }}
              >
                <Avatar name={name} isPerson={people.includes(name)} size={20} /> {name}
              </li>
            ))}
          </ul>
        )}
        <textarea
          ref={field}
          rows={1}
          aria-label={label}
          placeholder={label}
          aria-autocomplete="list"
          aria-controls={matches.length > 0 ? listId : undefined}
          aria-activedescendant={matches.length > 0 ? `${listId}-${picked.value}` : undefined}
          value={text}
          readOnly={action.isBusy}
          onKeyDown={onKeyDown}
          onBlur={() => (caret.value = -1)}
          onClick={() => (caret.value = -1)}
          onInput={({ currentTarget }) => {
            draft.set({ ...draft.value, text: currentTarget.value });
            [caret.value, picked.value] = [currentTarget.selectionStart, 0];
          }}
        />
        <div class="row">
          {!replyTo && (
            <Select
              label="Whom it is for"
              value={to}
              options={[...targets].map((target) => [target, `To ${target === "all" ? "everybody" : target}`] as const)}
              onPick={(whom) => draft.set({ ...draft.value, to: whom })}
            />
          )}
          <button type="button" class="button quiet" aria-label="Reply wanted" aria-pressed={!!expectsReply} onClick={() => draft.set({ ...draft.value, expectsReply: !expectsReply })}>
            <MessageCircleQuestion /> <span class="wide-only">Reply wanted</span>
          </button>
          <button type="button" class="button quiet" aria-label="Urgent" aria-pressed={!!urgent} onClick={() => draft.set({ ...draft.value, urgent: !urgent })}>
            <Zap /> <span class="wide-only">Urgent</span>
          </button>
          <span class="grow" />
          <button class="button primary icon" aria-label="Send" disabled={!text.trim()}>
            <SendHorizontal />
          </button>
        </div>
      </div>
    </form>
  );
}
