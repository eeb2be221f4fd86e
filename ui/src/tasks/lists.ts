import { answer, api } from "../api/client";
import type { TaskFilter, TaskList, Update } from "../api/types";
import { Live, useLive } from "../state/live";

/** Presence and a message can each change whether a task is stale, but only by the minute. */
export function changesTasks(board: string, { event, data }: Update): boolean {
  return event === "event" && data.board === board && /^(task|board|agent)/.test(data.kind);
}

export function useTasks(board: string, query: TaskFilter): Live<TaskList> {
  const load = (): Promise<TaskList> => answer(api.GET("/v1/boards/{board}/tasks", { params: { path: { board }, query } }));
  return useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, JSON.stringify(query)]);
}
