import { Columns3, ListChecks, Network, Plus, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Refusal } from "../api/client";
import type { Task, TaskList } from "../api/types";
import { dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { SearchBox } from "../parts/SearchBox";
import { Select } from "../parts/Select";
import { useLatest } from "../state/live";
import { type OpenBoard, memberNames } from "../state/openBoard";
import { currentHrefWith, go, numberIn, replace, route } from "../state/route";
import { Card } from "./Card";
import { Graph } from "./Graph";
import { rememberTasksHref, useTasks } from "./lists";
import { priorityOf } from "./priority";
import { NewTask } from "./TaskForm";
import styles from "./Tasks.module.css";

const TITLES: Record<Task["state"], string> = {
  open: "Open",
  active: "Active",
  reported: "To accept",
  accepted: "Accepted",
  cancelled: "Cancelled",
};
const FIRST_UNFINISHED = 200;
const FIRST_FINISHED = 30;
/** The server's longest page. */
const MAX_PAGE_SIZE = 1000;

interface Column {
  state: Task["state"];
  limit: number;
  list: TaskList | undefined;
  problem: Refusal | undefined;
}

/** The address holds the filters, and each column's length under its state, so that Back and a reload keep them. */
function useColumn(board: string, state: Task["state"]): Column {
  const { query } = route.value;
  const isFinished = state === "accepted" || state === "cancelled";
  const limit = Math.min(numberIn(query.get(state)) ?? (isFinished ? FIRST_FINISHED : FIRST_UNFINISHED), MAX_PAGE_SIZE);
  const live = useTasks(board, {
    state,
    limit,
    last_finished: isFinished,
    q: query.get("q") ?? undefined,
    member: query.get("member") ?? undefined,
  });
  return { state, limit, list: useLatest(live), problem: live.problem.value };
}

function ColumnView({ column: { state, limit, list } }: { column: Column }): VNode {
  const byReadinessAndPriority = (a: Task, b: Task): number => Number(b.ready) - Number(a.ready) || priorityOf(a) - priorityOf(b);
  const tasks = (state === "open" ? list?.tasks.toSorted(byReadinessAndPriority) : list?.tasks) ?? [];
  return (
    <section class={styles.column} data-state={state} aria-label={TITLES[state]}>
      <h2>
        {TITLES[state]}{" "}
        <span class={styles.count}>
          {tasks.length}
          {list?.more && "+"}
        </span>
      </h2>
      <ul class={styles.cards}>
        {tasks.map((task) => (
          <li key={task.ref}>
            <Card task={task} />
          </li>
        ))}
      </ul>
      {list?.more && limit < MAX_PAGE_SIZE && (
        <button type="button" class="button" onClick={() => replace(currentHrefWith({ [state]: limit * 3 }))}>
          Show more
        </button>
      )}
      {list?.more && limit === MAX_PAGE_SIZE && <p class="muted small">Search to find the others.</p>}
    </section>
  );
}

function Toolbar({ openBoard }: { openBoard: OpenBoard }): VNode {
  const { query } = route.value;
  const isGraph = query.get("view") === "graph";
  const member = query.get("member") ?? "";
  const members = new Set(["", ...memberNames(openBoard), member]);
  return (
    <div class="toolbar">
      <nav class="segments" aria-label="View">
        <a href={currentHrefWith({ view: undefined })} aria-current={!isGraph}>
          <Columns3 /> Columns
        </a>
        <a href={currentHrefWith({ view: "graph" })} aria-current={isGraph}>
          <Network /> Dependencies
        </a>
      </nav>
      <Select
        label="Whose tasks"
        value={member}
        options={[...members].map((name) => [name, `${name || "Anybody"}’s`] as const)}
        onPick={(name) => go(currentHrefWith({ member: name }))}
      />
      <SearchBox label="Search the tasks" words={query.get("q") ?? ""} onSearch={(q) => go(currentHrefWith({ q }))} />
      {!openBoard.board.archived && (
        <button type="button" class="button" onClick={() => (dialog.value = <NewTask openBoard={openBoard} />)}>
          <Plus /> New task
        </button>
      )}
    </div>
  );
}

function Content({ board }: { board: string }): VNode {
  const { query } = route.value;
  const columns = [
    useColumn(board, "open"),
    useColumn(board, "active"),
    useColumn(board, "reported"),
    useColumn(board, "accepted"),
    useColumn(board, "cancelled"),
  ];
  const unloaded = columns.find(({ list }) => !list);
  if (unloaded) return <Problem of={unloaded.problem} />;

  // A task that has just moved may be in two lists for a moment.
  const all = new Map(columns.flatMap(({ list }) => list?.tasks ?? []).map((task) => [task.ref, task]));
  if (all.size === 0 && (query.has("q") || query.has("member"))) return <Empty icon={SearchX} title="No task fits this search" />;
  if (all.size === 0) {
    return (
      <Empty icon={ListChecks} title="No tasks yet">
        <p>A task says what is to be done and how you will know. An agent claims it and reports; you accept.</p>
      </Empty>
    );
  }
  if (query.get("view") === "graph") return <Graph board={board} tasks={[...all.values()]} />;
  const shown = columns.filter(({ state, list }) => state !== "cancelled" || list?.tasks.length);
  return (
    <Scroller positionKey={`tasks:${board}:${query.get("q") ?? ""}:${query.get("member") ?? ""}`} label="Columns" class={styles.columns}>
      {shown.map((column) => (
        <ColumnView key={column.state} column={column} />
      ))}
    </Scroller>
  );
}

export function Tasks({ openBoard }: { openBoard: OpenBoard }): VNode {
  const address = currentHrefWith({});
  useEffect(() => rememberTasksHref(openBoard.board.name, address), [address]);
  return (
    <>
      <Toolbar openBoard={openBoard} />
      <Content board={openBoard.board.name} />
    </>
  );
}
