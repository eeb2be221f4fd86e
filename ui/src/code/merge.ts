// Asking the person's own machine to merge a reported task, and how far that has come.
import { api, dataOf, idempotencyHeader } from "../api/client";
import type { MergeRequest, Task } from "../api/types";
import { now } from "../state/clock";

export type MergeStage = "waiting" | "started" | "stopped" | "expired";

export function stageOf({ problem, started_at, expires_at }: MergeRequest): MergeStage {
  if (problem) return "stopped";
  if (started_at) return "started";
  return Date.parse(expires_at) > now.value ? "waiting" : "expired";
}

/** Only the machine that has the reporter's worktree can merge, and it acts only for its own person. */
export function canMergeHere({ code, report_sender }: Task): boolean {
  return report_sender === "owner_agent" && (code?.file_count ?? 0) > 0;
}

export async function askToMerge({ board, ref, seq, code }: Task, squash: boolean): Promise<void> {
  const body = { commit: code?.commit ?? "", squash };
  const params = { path: { board, task: ref }, header: idempotencyHeader(`merge:${board}:${ref}:${seq}`, body) };
  await dataOf(api.POST("/v1/boards/{board}/tasks/{task}/merge", { params, body }));
}
