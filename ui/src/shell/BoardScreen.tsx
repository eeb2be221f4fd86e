import { Archive, ListChecks, MessagesSquare, Pause, Play, UserPlus, Users } from "lucide-preact";
import type { VNode } from "preact";
import type { Board } from "../api/types";
import { ChangesPage } from "../code/ChangesPage";
import { Conversation } from "../conversation/Conversation";
import { Invite } from "../members/Invite";
import { Members } from "../members/Members";
import { dialog } from "../parts/Dialog";
import { boards } from "../state/account";
import { type OpenBoard, useOpenBoard } from "../state/openBoard";
import { href, numberIn } from "../state/route";
import { TaskPage } from "../tasks/TaskPage";
import { Tasks } from "../tasks/Tasks";
import styles from "./BoardScreen.module.css";
import { BoardMenu, setPaused } from "./BoardSettings";
import { Header, NotFound } from "./Screen";

const TABS = [
  { part: "", label: "Conversation", Icon: MessagesSquare },
  { part: "tasks", label: "Tasks", Icon: ListChecks },
  { part: "members", label: "Who is here", Icon: Users },
];

function Tab({ openBoard, part, path: [item, page] }: { openBoard: OpenBoard; part: string; path: string[] }): VNode {
  if (part === "tasks" && item && page === "changes") return <ChangesPage key={item} openBoard={openBoard} task={item} />;
  if (part === "tasks") return item ? <TaskPage key={item} openBoard={openBoard} task={item} /> : <Tasks openBoard={openBoard} />;
  if (part === "members") return <Members openBoard={openBoard} />;
  return <Conversation openBoard={openBoard} target={numberIn(item)} />;
}

function OneBoard({ board, path: [section = "", ...rest] }: { board: Board; path: string[] }): VNode {
  const [item] = rest;
  const openBoard = useOpenBoard(board);
  const { name, paused, archived } = board;
  const part = section === "messages" ? "" : section;
  const isWellFormed = item === undefined || (part === "tasks" ? /^T-[1-9]\d{0,8}$/i.test(item) : numberIn(item) !== undefined);
  if (!isWellFormed || !TABS.some((tab) => tab.part === part)) return <NotFound />;
  return (
    <>
      <Header title={name}>
        <p class="grow clipped muted">{board.title}</p>
        <nav class={`segments ${styles.tabs}`} aria-label="Board">
          {TABS.map(({ part: own, label, Icon }) => (
            <a key={own} data-tab={own} href={href(own ? ["boards", name, own] : ["boards", name])} aria-current={own === part}>
              <Icon /> {label}
            </a>
          ))}
        </nav>
        <div class={`row ${styles.buttons}`}>
          {!archived && (
            <>
              <button
                type="button"
                class="button"
                aria-label={paused ? "Resume the board" : "Pause the board"}
                onClick={() => setPaused(name, !paused)}
              >
                {paused ? <Play /> : <Pause />} <span class={styles.buttonText}>{paused ? "Resume" : "Pause"}</span>
              </button>
              <button type="button" class="button" aria-label="Invite" onClick={() => (dialog.value = <Invite openBoard={openBoard} />)}>
                <UserPlus /> <span class={styles.buttonText}>Invite</span>
              </button>
            </>
          )}
          <BoardMenu board={board} />
        </div>
      </Header>
      <div role="status">
        {(archived || paused) && (
          <p class="banner">
            {archived ? <Archive /> : <Pause />}
            {archived
              ? "This board is archived. It can be read, but not changed."
              : "This board is paused. Messages are kept, and wake no agent until you resume it."}
          </p>
        )}
      </div>
      <Tab openBoard={openBoard} part={part} path={rest} />
    </>
  );
}

export function BoardScreen({ path: [name, ...rest] }: { path: string[] }): VNode {
  const board = boards.data.value?.find((known) => known.name === name?.toLowerCase());
  return board ? <OneBoard key={board.name} board={board} path={rest} /> : <NotFound />;
}
