import { X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Message } from "../api/types";
import { isComposing } from "../parts/keys";
import { Live, useLive } from "../state/live";
import type { OpenBoard } from "../state/openBoard";
import { currentHrefWith, go, numberIn, replace, route } from "../state/route";
import { Composer } from "./Composer";
import { Feed } from "./feed";
import styles from "./Thread.module.css";
import { Timeline } from "./Timeline";

async function loadFirstMessage(board: string, thread: number): Promise<Message | undefined> {
  const params = { path: { board }, query: { thread, after: 0, limit: 1 } };
  return (await dataOf(api.GET("/v1/boards/{board}/messages", { params }))).messages[0];
}

/** `seq` is any message of the thread. */
export function Thread({ openBoard, seq }: { openBoard: OpenBoard; seq: number }): VNode {
  const { name: board, archived } = openBoard.board;
  const picked = numberIn(route.value.query.get("reply"));
  const feed = useMemo(() => new Feed(board, { thread: seq }, picked ? { seq: picked } : undefined), [board, seq]);
  useEffect(() => feed.start(), [feed]);
  const first = useLive(
    () =>
      new Live(
        () => loadFirstMessage(board, seq),
        () => false,
      ),
    [board, seq],
  ).data.value;
  const messages = feed.range.value?.messages;

  const close = (): void => {
    go(currentHrefWith({ thread: undefined, reply: undefined }));
    requestAnimationFrame(() => document.querySelector<HTMLElement>(`[data-pane="main"] [data-seq="${seq}"]`)?.focus());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape" && !isComposing(event) && !document.querySelector("[popover=auto]:popover-open")) close();
  };
  const onSent = (): void => {
    replace(currentHrefWith({ reply: undefined }));
    if (!feed.isFollowing) void feed.jumpTo();
  };
  return (
    <section class={styles.thread} data-pane="thread" aria-label="Thread" onKeyDown={onKeyDown}>
      <div class={`toolbar ${styles.bar}`}>
        <h2 class="grow">Thread</h2>
        <button type="button" class="button quiet icon" aria-label="Close the thread" onClick={close}>
          <X />
        </button>
      </div>
      <Timeline feed={feed} label="The thread’s messages" target={picked} isThread />
      {!archived && first && messages && <Composer openBoard={openBoard} thread={{ first, messages, picked }} onSent={onSent} />}
    </section>
  );
}
