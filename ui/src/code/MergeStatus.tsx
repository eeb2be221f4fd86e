import { LoaderCircle } from "lucide-preact";
import type { VNode } from "preact";
import { Refusal } from "../api/client";
import type { MergeRequest, Task } from "../api/types";
import { Age } from "../parts/Age";
import { Command } from "../parts/Copyable";
import { Problem } from "../parts/Problem";
import { handle } from "../state/account";
import { timeOf } from "../state/clock";
import { stageOf } from "./merge";

/** Where a request to merge stands. Only the machine's own word counts as a start. */
export function MergeStatus({ task: { board, ref, owner }, request }: { task: Task; request: MergeRequest }): VNode {
  const { by, squash, asked_at, expires_at, started_at, problem } = request;
  const stage = stageOf(request);
  const isMine = by === handle();
  const whose = isMine ? "your" : `${by}’s`;
  const command = <Command board={board} words={`task accept ${ref} --merge${squash ? " --squash" : ""}`} />;
  return (
    <div class="stack" role="status" aria-label="The merge">
      {stage === "waiting" && (
        <p>
          <b>Waiting for {whose} machine to merge it.</b>{" "}
          <span class="muted">
            Asked <Age at={asked_at} />. It must be the one on which aboard made {owner}’s worktree, and must start by {timeOf(expires_at)}.
          </span>
        </p>
      )}
      {stage === "started" && (
        <p class="row">
          <LoaderCircle class="spinning muted" />
          <span>
            <b>
              The merge started on {whose} machine <Age at={started_at ?? asked_at} />.
            </b>{" "}
            <span class="muted">A conflict or a failed check sends the task back to {owner}.</span>
          </span>
        </p>
      )}
      {problem && [
        <b>The merge stopped on {whose} machine, and the task is not accepted.</b>,
        isMine && <Problem of={new Refusal(problem.code, problem.message, problem.hint)} isHintNeeded />,
      ]}
      {stage === "expired" && (
        <p class="warn">
          <b>No machine started the merge, and now none will.</b> Only one that is running, and on which aboard made {owner}’s worktree,
          can.
        </p>
      )}
      {isMine && stage !== "started" && [<p class="muted small">To merge it yourself, run this in the repository:</p>, command]}
    </div>
  );
}
