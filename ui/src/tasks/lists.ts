import { useEffect } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { TaskFilter, TaskList, Update } from "../api/types";
import { now } from "../state/clock";
import { Live, useLive } from "../state/live";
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

/** Notes the list's filters, for the way back from a task's page. */
export function rememberTasksHref(board: string, address: string): void {
  sessionStorage.setItem(`tasks:${board}`, address);
}

export function lastTasksHref(board: string): string {
  return sessionStorage.getItem(`tasks:${board}`) ?? href(["boards", board, "tasks"]);
}
