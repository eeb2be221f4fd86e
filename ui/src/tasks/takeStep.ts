import { api, dataOf, idempotencyHeader } from "../api/client";
import type { Step, Task } from "../api/types";

/** These steps mean the same whatever has happened to the task since it was shown. */
const UNCONDITIONAL: Step["action"][] = ["note", "link", "unlink"];

/**
 * `task` is as the person saw it. The server refuses the step if it has changed since, as by a newer report.
 * By default the attempt is named after that version, so a second press is the same attempt.
 */
export async function takeStep({ board, ref, seq }: Task, body: Step, attempt = `${board}:${ref}:${seq}`): Promise<void> {
  const query = UNCONDITIONAL.includes(body.action) ? {} : { seen: seq };
  const params = { path: { board, task: ref }, query, header: idempotencyHeader(attempt, body) };
  await dataOf(api.POST("/v1/boards/{board}/tasks/{task}/steps", { params, body }));
}
