import { useEffect } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Task, TaskFilter, TaskList, TaskWithLog, Update } from "../api/types";
import { now } from "../state/clock";
import { Live, useClockRefresh, useLive } from "../state/live";
import { href } from "../state/route";

export function changesTasks(board: string, { event, data }: Update): boolean {
  return event === "event" && data.board === board && /^(task|board|agent)/.test(data.kind);
}

export function useTasks(board: string, query: TaskFilter): Live<TaskList> {
  const load = (): Promise<TaskList> => dataOf(api.GET("/v1/boards/{board}/tasks", { params: { path: { board }, query } }));
  const live = useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, JSON.stringify(query)]);
  // An unfinished task goes stale, and its forge starts to fail, with no event.
  useEffect(() => {
    if (live.data.peek() && !query.last_finished) live.refresh();
  }, [now.value]);
  return live;
}

/** By board. Needs you may show many reports of one board, and they all read the same list. */
const begunTasks = new Map<string, { live: Live<Task[]>; readers: number; stop?: () => void }>();

/** The first 200 of the tasks that are reported, and of those that are active. */
export function useBegunTasks(board: string): Task[] {
  const inState = async (state: Task["state"]): Promise<Task[]> =>
    (await dataOf(api.GET("/v1/boards/{board}/tasks", { params: { path: { board }, query: { state, limit: 200 } } }))).tasks;
  const load = async (): Promise<Task[]> => (await Promise.all([inState("reported"), inState("active")])).flat();
  const shared = begunTasks.get(board) ?? { live: new Live(load, (update) => changesTasks(board, update)), readers: 0 };
  begunTasks.set(board, shared);
  useEffect(() => {
    shared.readers += 1;
    if (shared.readers === 1) shared.stop = shared.live.start();
    return () => {
      shared.readers -= 1;
      if (shared.readers === 0) shared.stop?.();
    };
  }, [shared]);
  return shared.live.data.value ?? [];
}

export function loadTask(board: string, task: string, before?: number): Promise<TaskWithLog> {
  return dataOf(api.GET("/v1/boards/{board}/tasks/{task}", { params: { path: { board, task }, query: { before } } }));
}

export function useTask(board: string, task: string): Live<TaskWithLog> {
  const load = (): Promise<TaskWithLog> => loadTask(board, task);
  const live = useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, task]);
  // Evidence grows younger, and a task stale, with no event.
  useClockRefresh(live);
  return live;
}

/** Notes the list's filters, for the way back from a task's page. */
export function rememberTasksHref(board: string, address: string): void {
  sessionStorage.setItem(`tasks:${board}`, address);
}

export function lastTasksHref(board: string): string {
  return sessionStorage.getItem(`tasks:${board}`) ?? href(["boards", board, "tasks"]);
}
