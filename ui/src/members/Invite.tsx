import { useSignal } from "@preact/signals";
import { Bot } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Board } from "../api/types";
import { Copyable } from "../parts/Copyable";
import { Dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { Problem } from "../parts/Problem";
import { Select } from "../parts/Select";
import { me } from "../state/account";
import { useAction } from "../state/action";

const GOOD_FOR_MS = 3_600_000;

/** One that is open is used again, so that looking at a page does not pile up codes. */
async function joinLine(board: string, role: string | undefined): Promise<string> {
  const { invites } = await answer(api.GET("/v1/invites"));
  const open = invites.find((it) => it.board === board && it.role === role && Date.parse(it.expires_at) > Date.now() + GOOD_FOR_MS);
  return (open ?? (await answer(api.POST("/v1/boards/{board}/invites", { params: { path: { board } }, body: { role } }))).join).line;
}

function JoinLine({ board }: { board: Board }): VNode {
  const [line, action, role] = [useSignal<string>(), useAction(), useSignal(board.roles.at(-1)?.name ?? "")];
  const make = (picked: string): void =>
    action.run(async () => {
      line.value = await joinLine(board.name, picked);
      role.value = picked;
    });
  // Making a line puts a person on an open board, which merely looking at one must not.
  useEffect(() => {
    if (board.joined) make(role.value);
  }, []);
  return (
    <div class="stack">
      {line.value && <Copyable text={line.value} what="join line" />}
      {!line.value && !board.joined && (
        <button type="button" class="button" onClick={() => make(role.value)}>
          Join this board, and make a join line
        </button>
      )}
      {board.roles.length > 1 && <Select label="Role" value={role.value} options={board.roles.map(({ name }) => [name, `As ${name}`] as const)} onPick={make} />}
      <Problem of={action.problem} />
    </div>
  );
}

function Colleague({ board }: { board: Board }): VNode {
  const [link, action] = [useSignal<string | null>(), useAction()];
  const make = (): void => action.run(async () => (link.value = (await answer(api.POST("/v1/links", { body: { board: board.name } }))).link));
  return (
    <section class="stack invite-part">
      <h3>A colleague</h3>
      <p class="muted">An invite works once, for seven days. Send it in private; they run it in a terminal.</p>
      {link.value ? (
        <Copyable text={`aboard connect '${link.value}' --handle NAME`} what="invite" />
      ) : (
        <div class="row">
          <button type="button" class="button" onClick={make}>
            Make an invite
          </button>
        </div>
      )}
      <Problem of={action.problem} />
    </section>
  );
}

export function Invite({ board }: { board: Board }): VNode {
  return (
    <Dialog title={`Invite to ${board.name}`}>
      <section class="stack invite-part">
        <h3>An agent of yours</h3>
        <p class="muted">Paste this line into a session of Claude Code, Codex, omp or OpenCode. It admits only your own sessions.</p>
        <JoinLine board={board} />
      </section>
      {me.data.value?.role === "admin" && me.data.value.team && <Colleague board={board} />}
    </Dialog>
  );
}

export function FirstAgent({ board }: { board: Board }): VNode {
  return (
    <Empty icon={Bot} title="Bring your first agent">
      <p>
        Run <code>aboard init</code> once. Then paste this line into a new session of Claude Code, Codex, omp or OpenCode.
      </p>
      <JoinLine board={board} />
    </Empty>
  );
}
