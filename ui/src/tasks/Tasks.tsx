import "./tasks.css";
import { Columns3, ListChecks, Network, Plus } from "lucide-preact";
import type { VNode } from "preact";
import type { Task } from "../api/types";
import { dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import type { Place } from "../state/place";
import { here, route } from "../state/route";
import { Card } from "./Card";
import { Graph } from "./Graph";
import { useTasks } from "./lists";
import { NewTask } from "./NewTask";

const IN_A_COLUMN = 200;

function Column({ title, tasks, more }: { title: string; tasks: Task[]; more: boolean }): VNode {
  return (
    <section class="column" aria-label={title}>
      <h2>
        {title}{" "}
        <span class="muted">
          {tasks.length}
          {more && "+"}
        </span>
      </h2>
      <ul class="cards">
        {tasks.map((task) => (
          <li key={task.ref}>
            <Card task={task} />
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Tasks({ place }: { place: Place }): VNode {
  const { name, archived } = place.board;
  const lists = [
    ["Open", useTasks(name, { state: "open", limit: IN_A_COLUMN })],
    ["Active", useTasks(name, { state: "active", limit: IN_A_COLUMN })],
    ["To accept", useTasks(name, { state: "reported", limit: IN_A_COLUMN })],
    ["Accepted", useTasks(name, { state: "accepted", newest: true, limit: 30 })],
    ["Cancelled", useTasks(name, { state: "cancelled", newest: true, limit: 30 })],
  ] as const;
  const [isGraph, isLoaded] = [route.value.query.get("view") === "graph", lists.every(([, { data }]) => data.value)];
  const all = new Map(lists.flatMap(([, { data }]) => data.value?.tasks ?? []).map((task) => [task.ref, task]));
  const columns = lists.filter(([title, { data }]) => title !== "Cancelled" || data.value?.tasks.length);
  return (
    <>
      <div class="toolbar">
        <nav class="segments grow" aria-label="View">
          <a href={here({ view: undefined })} aria-current={!isGraph}>
            <Columns3 /> Columns
          </a>
          <a href={here({ view: "graph" })} aria-current={isGraph}>
            <Network /> Dependencies
          </a>
        </nav>
        {!archived && (
          <button type="button" class="button" onClick={() => (dialog.value = <NewTask place={place} />)}>
            <Plus /> New task
          </button>
        )}
      </div>
      {!isLoaded ? (
        <Problem of={lists[0][1].problem.value} />
      ) : all.size === 0 ? (
        <Empty icon={ListChecks} title="No tasks yet">
          <p>A task says what is to be done and how you will know. An agent claims it and reports; you accept.</p>
        </Empty>
      ) : isGraph ? (
        <Graph tasks={[...all.values()]} />
      ) : (
        <div class="scrolls canvas columns">
          {columns.map(([title, { data }]) => (
            <Column key={title} title={title} tasks={data.value?.tasks.toSorted((a, b) => Number(b.ready) - Number(a.ready)) ?? []} more={!!data.value?.more} />
          ))}
        </div>
      )}
    </>
  );
}
