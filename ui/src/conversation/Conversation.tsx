import "./conversation.css";
import { MessagesSquare, SearchX, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { listen } from "../api/stream";
import type { History } from "../api/types";
import { FirstAgent } from "../members/Invite";
import { Roster } from "../members/Members";
import { Empty } from "../parts/Empty";
import { plain } from "../parts/Markdown";
import { bookmarkOf } from "../state/account";
import { announcement } from "../state/action";
import { isVisible } from "../state/clock";
import type { Place } from "../state/place";
import { go, here, numberIn, route } from "../state/route";
import { Composer } from "./Composer";
import { Feed } from "./feed";
import { Filters, SearchResults, filterIn } from "./Filters";
import { Timeline } from "./Timeline";

function useFeed(board: string, filter: History, target?: number): Feed {
  const feed = useMemo(() => new Feed(board, filter, target), [board, JSON.stringify(filter), target]);
  useEffect(() => feed.start(), [feed]);
  return feed;
}

/** How far the person had read when they last came to this page, or back to its tab. */
function useLastLook(board: string): number | undefined {
  const look = useMemo(() => bookmarkOf(board), [board, isVisible.value]);
  // On a first visit all is new, and with nothing unread what comes is seen as it comes.
  return look.seq > 0 && (look.unread > 0 || !isVisible.value) ? look.seq : Infinity;
}

function Main({ place, target }: { place: Place; target: number | undefined }): VNode {
  const { board, members } = place;
  const filter = filterIn(route.value.query);
  const [feed, lastLook] = [useFeed(board.name, filter, target), useLastLook(board.name)];
  const isFiltered = Object.values(filter).some(Boolean);
  const whenEmpty = isFiltered ? (
    <Empty icon={SearchX} title="No message fits this filter" />
  ) : members.data.value?.agents.length === 0 && !board.archived ? (
    <FirstAgent board={board} />
  ) : (
    <Empty icon={MessagesSquare} title="Nothing has been said yet">
      <p>What you write here arrives inside your agents’ sessions.</p>
    </Empty>
  );
  return (
    <>
      <Timeline feed={feed} label="Messages" target={target} readUpTo={isFiltered ? undefined : lastLook} whenEmpty={whenEmpty} />
      {!board.archived && <Composer place={place} task={filter.task} onSent={() => void (feed.isFollowing || feed.newest())} />}
    </>
  );
}

function Thread({ place, seq }: { place: Place; seq: number }): VNode {
  const feed = useFeed(place.board.name, { thread: seq });
  const close = (): void => {
    go(here({ thread: undefined }));
    requestAnimationFrame(() => document.querySelector<HTMLElement>(`.pane.main [data-seq="${seq}"]`)?.focus());
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "Escape" && !document.querySelector(":popover-open")) close();
  };
  return (
    <section class="pane thread" aria-label="Thread" onKeyDown={onKeyDown}>
      <div class="toolbar">
        <h2 class="grow">Thread</h2>
        <button type="button" class="button quiet icon" aria-label="Close the thread" onClick={close}>
          <X />
        </button>
      </div>
      <Timeline feed={feed} label="The thread’s messages" isThread />
      {!place.board.archived && <Composer place={place} replyTo={seq} onSent={() => void (feed.isFollowing || feed.newest())} />}
    </section>
  );
}

export function Conversation({ place, target }: { place: Place; target: number | undefined }): VNode {
  const [words, thread, board] = [route.value.query.get("q"), numberIn(route.value.query.get("thread")), place.board.name];
  useEffect(
    () =>
      listen(({ event, data }) => {
        if (event === "message" && data.board === board && data.sender !== "self") announcement.value = `${data.from.name}: ${plain(data.body)}`;
      }),
    [board],
  );
  return (
    <div class="panes">
      <div class="pane main">
        <Filters place={place} />
        {words ? <SearchResults board={board} words={words} /> : <Main place={place} target={target} />}
      </div>
      {thread ? (
        <Thread place={place} seq={thread} />
      ) : (
        <section class="beside scrolls" aria-label="Who is here" tabIndex={0}>
          <Roster place={place} />
        </section>
      )}
    </div>
  );
}
