import { MessagesSquare, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { listen } from "../api/stream";
import type { MessageQuery } from "../api/types";
import { plainText } from "../markdown/parser";
import { FirstAgent } from "../members/Invite";
import { Roster } from "../members/Members";
import { Empty } from "../parts/Empty";
import { bookmarkOf, moveBookmark } from "../state/account";
import { announcement } from "../state/action";
import { readJson, writeJson } from "../state/storage";
import { Live, useLive } from "../state/live";
import type { OpenBoard } from "../state/openBoard";
import { isFirstScreen, numberIn, route } from "../state/route";
import { Composer } from "./Composer";
import styles from "./Conversation.module.css";
import { type Anchor, Feed } from "./feed";
import { Filters, filterIn } from "./Filters";
import { SearchResults } from "./SearchResults";
import { Thread } from "./Thread";
import { Timeline } from "./Timeline";
import { type Reading, UNREAD_OFFSET_PX } from "./viewport";

function isFiltered(filter: MessageQuery): boolean {
  return Object.values(filter).some(Boolean);
}

/** The feed opens at the message that the address names, or where this tab left off, or at the first unread message, or at the end. */
function openFeed(board: string, filter: MessageQuery, target: number | undefined): { feed: Feed; reading: Reading } {
  const name = `place:${board}:${JSON.stringify(filter)}:${target ?? ""}`;
  const leftOff = readJson(sessionStorage, name) as Anchor | undefined;
  // Only the whole conversation has a bookmark.
  const bookmark = isFiltered(filter) ? { seq: 0, unread: 0 } : bookmarkOf(board);
  const hasUnread = bookmark.seq > 0 && bookmark.unread > 0;

  let anchor = leftOff;
  if (target && !(leftOff && isFirstScreen())) anchor = { seq: target };
  if (!anchor && hasUnread) anchor = { seq: bookmark.seq + 1, offset: UNREAD_OFFSET_PX };

  const reading: Reading = {
    readUpTo: bookmark.seq,
    hasUnread,
    onRead(seq) {
      if (!isFiltered(filter)) moveBookmark(board, seq);
    },
    onMove: (moved) => writeJson(sessionStorage, name, moved),
  };
  return { feed: new Feed(board, filter, anchor), reading };
}

/** A banner for when the address names a message that is not there. */
function MissingMessage({ board, seq }: { board: string; seq: number }): VNode | null {
  const load = (): Promise<unknown> => dataOf(api.GET("/v1/boards/{board}/messages/{seq}", { params: { path: { board, seq } } }));
  const problem = useLive(() => new Live(load, () => false), [board, seq]).problem.value;
  if (problem?.code !== "message_not_found") return null;
  return (
    <p class="banner" role="alert">
      <SearchX /> {problem.message}
    </p>
  );
}

function WhenEmpty({ openBoard: { board, members }, filter }: { openBoard: OpenBoard; filter: MessageQuery }): VNode {
  if (isFiltered(filter)) return <Empty icon={SearchX} title="No message fits this filter" />;
  if (members.data.value?.agents.length === 0 && !board.archived) return <FirstAgent board={board} />;
  return (
    <Empty icon={MessagesSquare} title="Nothing has been said yet">
      <p>What you write here arrives inside your agents’ sessions.</p>
    </Empty>
  );
}

function Main({ openBoard, target }: { openBoard: OpenBoard; target: number | undefined }): VNode {
  const { name, archived } = openBoard.board;
  const filter = filterIn(route.value.query);
  const { feed, reading } = useMemo(() => openFeed(name, filter, target), [name, JSON.stringify(filter), target]);
  useEffect(() => feed.start(), [feed]);
  const showSent = (): void => {
    if (!feed.isFollowing) void feed.jumpTo();
  };
  return (
    <>
      {target && <MissingMessage board={name} seq={target} />}
      <Timeline
        feed={feed}
        label="Messages"
        target={target}
        reading={reading}
        whenEmpty={<WhenEmpty openBoard={openBoard} filter={filter} />}
      />
      {!archived && <Composer openBoard={openBoard} task={filter.task} onSent={showSent} />}
    </>
  );
}

export function Conversation({ openBoard, target }: { openBoard: OpenBoard; target: number | undefined }): VNode {
  const words = route.value.query.get("q");
  const thread = numberIn(route.value.query.get("thread"));
  const board = openBoard.board.name;
  useEffect(
    () =>
      listen(({ event, data }) => {
        if (event === "message" && data.board === board && data.sender !== "self")
          announcement.value = `${data.from.name}: ${plainText(data.body)}`;
      }),
    [board],
  );
  return (
    <div class={styles.panes}>
      <div class={thread ? `${styles.main} ${styles.behindThread}` : styles.main} data-pane="main">
        <Filters openBoard={openBoard} />
        {words ? <SearchResults board={board} words={words} /> : <Main openBoard={openBoard} target={target} />}
      </div>
      {thread ? (
        <Thread key={thread} openBoard={openBoard} seq={thread} />
      ) : (
        <section class={`scrolls ${styles.beside}`} aria-label="Who is here" tabIndex={0}>
          <Roster openBoard={openBoard} />
        </section>
      )}
    </div>
  );
}
