import { SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import { boardOf } from "../api/stream";
import type { Message, Update } from "../api/types";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { Live, useLive } from "../state/live";
import { route } from "../state/route";
import styles from "./SearchResults.module.css";
import { MessageRow } from "./MessageRow";
import { moveFocus } from "./Timeline";

const MAX_RESULTS = 100;

export function SearchResults({ board, words }: { board: string; words: string }): VNode {
  const from = route.value.query.get("from") ?? undefined;
  const params = { path: { board }, query: { q: words, from, limit: MAX_RESULTS } };
  const load = async (): Promise<Message[]> => (await dataOf(api.GET("/v1/boards/{board}/search", { params }))).messages;
  const isAffected = (update: Update): boolean => ["message", "event"].includes(update.event) && boardOf(update) === board;
  const found = useLive(() => new Live(load, isAffected), [board, words, from]);
  const messages = found.data.value;
  return (
    <Scroller positionKey={`search:${board}:${words}`} label="Search results" onKeyDown={moveFocus}>
      {!messages && <Problem of={found.problem.value} />}
      {messages?.length === 0 && <Empty icon={SearchX} title="No message holds all of those words" />}
      {messages && messages.length > 0 && (
        <p class={`muted small ${styles.found}`} role="status">
          {messages.length === MAX_RESULTS ? `The newest ${MAX_RESULTS}` : messages.length} found
        </p>
      )}
      {messages?.map((message) => (
        <MessageRow key={message.seq} message={message} isSearchResult />
      ))}
    </Scroller>
  );
}
