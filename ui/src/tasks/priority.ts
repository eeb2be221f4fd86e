import type { Task } from "../api/types";

/** By their numbers. */
export const PRIORITIES = ["Urgent", "High", "Normal", "Low"];
export const NORMAL_PRIORITY = 2;

export function priorityOf(task: Task): number {
  return task.priority ?? NORMAL_PRIORITY;
}
