import { SearchX, X } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import { boardOf } from "../api/stream";
import type { History, Message, Update } from "../api/types";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { SearchBox } from "../parts/SearchBox";
import { Select } from "../parts/Select";
import { Live, useLive } from "../state/live";
import { type Place, memberNames } from "../state/place";
import { go, href, route } from "../state/route";
import styles from "./Filters.module.css";
import { MessageRow } from "./MessageRow";
import { moveFocus } from "./Timeline";

const FOUND = 100;
const VIEWS = [
  [undefined, "All"],
  ["to-me", "To me"],
  ["threads", "Threads"],
] as const;

export function filterIn(query: URLSearchParams): History {
  const show = query.get("show");
  const from = query.get("from") ?? undefined;
  const task = query.get("task") ?? undefined;
  return { from, task, to_me: show === "to-me" || undefined, threads: show === "threads" || undefined };
}

export function Filters({ place }: { place: Place }): VNode {
  const { query } = route.value;
  const { from, task } = filterIn(query);
  const show = query.get("show") ?? undefined;
  const words = query.get("q") ?? "";
  const changed = (change: Record<string, string | undefined>): string =>
    href(["boards", place.board.name], { show, from: from ?? undefined, task: task ?? undefined, ...change });
  const senders = new Set([...memberNames(place), ...(from ? [from] : [])]);
  return (
    <div class="toolbar">
      <nav class="segments" aria-label="Filter">
        {VIEWS.map(([view, text]) => (
          <a key={text} href={changed({ show: view })} aria-current={view === show && !words}>
            {text}
          </a>
        ))}
      </nav>
      <Select
        label="Sender"
        value={from ?? ""}
        options={[["", "From anybody"], ...[...senders].map((name) => [name, `From ${name}`] as const)]}
        onPick={(name) => go(changed({ from: name, q: words }))}
      />
      {task && (
        <a class="tag accent" href={changed({ task: undefined })} aria-label={`About ${task}: remove this filter`}>
          About {task} <X />
        </a>
      )}
      <SearchBox label="Search the messages" words={words} onSearch={(q) => go(changed({ q, show: undefined, task: undefined }))} />
    </div>
  );
}

export function SearchResults({ board, words }: { board: string; words: string }): VNode {
  const from = route.value.query.get("from") ?? undefined;
  const params = { path: { board }, query: { q: words, from, limit: FOUND } };
  const load = async (): Promise<Message[]> => (await answer(api.GET("/v1/boards/{board}/search", { params }))).messages;
  const isAffected = (update: Update): boolean => ["message", "event"].includes(update.event) && boardOf(update) === board;
  const found = useLive(() => new Live(load, isAffected), [board, words, from]);
  const messages = found.data.value;
  return (
    <Scroller place={`search:${board}:${words}`} label="Search results" onKeyDown={moveFocus}>
      {!messages && <Problem of={found.problem.value} />}
      {messages?.length === 0 && <Empty icon={SearchX} title="No message holds all of those words" />}
      {messages && messages.length > 0 && (
        <p class={`muted small ${styles.found}`} role="status">
          {messages.length === FOUND ? `The newest ${FOUND}` : messages.length} found
        </p>
      )}
      {messages?.map((message) => (
        <MessageRow key={message.seq} message={message} isFound />
      ))}
    </Scroller>
  );
}
