import { Search, SearchX, X } from "lucide-preact";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import { boardOf } from "../api/stream";
import type { History } from "../api/types";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { Live, useLive } from "../state/live";
import type { Place } from "../state/place";
import { go, href, route } from "../state/route";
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
  const [from, task] = [query.get("from") ?? undefined, query.get("task") ?? undefined];
  return { from, task, to_me: show === "to-me" || undefined, threads: show === "threads" || undefined };
}

export function Filters({ place: { board, members } }: { place: Place }): VNode {
  const { query } = route.value;
  const [show, from, task, words] = ["show", "from", "task", "q"].map((name) => query.get(name) ?? undefined);
  const changed = (change: Record<string, string | undefined>): string => href(["boards", board.name], { show, from, task, ...change });
  const { agents = [], people = [] } = members.data.value ?? {};
  const senders = new Set([...agents.map(({ name }) => name), ...people, ...(from ? [from] : [])]);
  const search = (event: Event): void => {
    event.preventDefault();
    const q = (event.currentTarget as HTMLFormElement).querySelector("input")?.value.trim();
    go(changed({ q, show: undefined, task: undefined }));
  };
  return (
    <div class="toolbar filters">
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
      <form class="search" role="search" onSubmit={search}>
        <Search />
        <input key={words} type="search" aria-label="Search the messages" placeholder="Search" defaultValue={words} />
      </form>
    </div>
  );
}

export function SearchResults({ board, words }: { board: string; words: string }): VNode {
  const from = route.value.query.get("from") ?? undefined;
  const params = { path: { board }, query: { q: words, from, limit: FOUND } };
  const found = useLive(
    () =>
      new Live(
        async () => (await answer(api.GET("/v1/boards/{board}/search", { params }))).messages,
        (update) => update.event === "event" && boardOf(update) === board,
      ),
    [board, words, from],
  );
  const messages = found.data.value;
  return (
    <div class="scrolls" role="region" aria-label="Search results" tabIndex={0} onKeyDown={moveFocus}>
      <div class="messages">
        <Problem of={found.problem.value} />
        {messages?.length === 0 && <Empty icon={SearchX} title="No message holds all of those words" />}
        {messages && messages.length > 0 && (
          <p class="rule" role="status">
            {messages.length === FOUND ? `The newest ${FOUND}` : messages.length} found
          </p>
        )}
        {messages?.map((message) => <MessageRow key={message.seq} message={message} isFound />)}
      </div>
    </div>
  );
}
