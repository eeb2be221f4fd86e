import { useSignal } from "@preact/signals";
import { Bot, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Board } from "../api/types";
import { Copyable } from "../parts/Copyable";
import { Dialog } from "../parts/Dialog";
import { Empty } from "../parts/Empty";
import { TitledSection } from "../parts/TitledSection";
import { Problem } from "../parts/Problem";
import { ANY_HARNESS } from "../parts/harness";
import { isOwnerOf, me } from "../state/account";
import { runWithToast, useAction } from "../state/action";
import { Live, useLive } from "../state/live";
import type { OpenBoard } from "../state/openBoard";

const GOOD_FOR_MS = 3_600_000;

/** A join line that is still good is used again, so that looking at a page does not pile up codes. */
async function joinLine(board: string, role: string | undefined): Promise<string> {
  const { invites } = await dataOf(api.GET("/v1/invites"));
  const open = invites.find(
    (invite) => invite.board === board && invite.role === role && Date.parse(invite.expires_at) > Date.now() + GOOD_FOR_MS,
  );
  if (open) return open.line;
  const { join } = await dataOf(api.POST("/v1/boards/{board}/invites", { params: { path: { board } }, body: { role } }));
  return join.line;
}

function JoinLine({ board }: { board: Board }): VNode {
  const line = useSignal<string>();
  const role = useSignal(board.roles.at(-1)?.name ?? "");
  const action = useAction();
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
      {!line.value && !action.isBusy && (
        <button type="button" class="button" onClick={() => make(role.value)}>
          {board.joined ? "Make a join line" : "Join this board, and make a join line"}
        </button>
      )}
      {board.roles.length > 1 && (
        <div class="segments wrap" role="group" aria-label="Role">
          {board.roles.map(({ name }) => (
            <button type="button" key={name} aria-pressed={name === role.value} onClick={() => make(name)}>
              As {name}
            </button>
          ))}
        </div>
      )}
      <Problem of={action.problem} />
    </div>
  );
}

function NewColleague({ board }: { board: Board }): VNode {
  const inviteUrl = useSignal<string | null>();
  const action = useAction();
  const make = (): void =>
    action.run(async () => {
      inviteUrl.value = (await dataOf(api.POST("/v1/links", { body: { board: board.name } }))).link;
    });
  return (
    <TitledSection title="A new colleague">
      <p class="muted">Send the link in private. It opens a page that says what to do, and works once, for seven days.</p>
      {inviteUrl.value ? (
        <Copyable text={inviteUrl.value} what="invite" />
      ) : (
        <div class="row">
          <button type="button" class="button" onClick={make}>
            Make an invite
          </button>
        </div>
      )}
      <Problem of={action.problem} />
    </TitledSection>
  );
}

function KnownColleagues({ openBoard: { board, members } }: { openBoard: OpenBoard }): VNode | null {
  const everybody =
    useLive(
      () =>
        new Live(
          () => dataOf(api.GET("/v1/people")),
          () => false,
        ),
      [],
    ).data.value?.people ?? [];
  const absent = everybody.filter(({ handle }) => members.data.value?.people.includes(handle) === false);
  if (absent.length === 0) return null;
  const add = (handle: string): void => {
    const params = { path: { board: board.name, handle } };
    void runWithToast(
      () => dataOf(api.PUT("/v1/boards/{board}/people/{handle}", { params, body: {} })),
      `Added ${handle} to ${board.name}`,
    );
  };
  return (
    <TitledSection title="Somebody on this server">
      <div class="row wrap">
        {absent.map(({ handle }) => (
          <button type="button" key={handle} class="button" aria-label={`Add ${handle}`} onClick={() => add(handle)}>
            <Plus /> {handle}
          </button>
        ))}
      </div>
    </TitledSection>
  );
}

export function Invite({ openBoard }: { openBoard: OpenBoard }): VNode {
  const { board } = openBoard;
  const { role, team } = me.data.value ?? {};
  return (
    <Dialog title={`Invite to ${board.name}`}>
      <TitledSection title="An agent of yours">
        <p class="muted">Paste this line into a session of {ANY_HARNESS}. It admits only your own sessions.</p>
        <JoinLine board={board} />
      </TitledSection>
      {team && isOwnerOf(board.name) && <KnownColleagues openBoard={openBoard} />}
      {team && role === "admin" && <NewColleague board={board} />}
    </Dialog>
  );
}

export function FirstAgent({ board }: { board: Board }): VNode {
  return (
    <Empty icon={Bot} title="Bring your first agent">
      <p>
        Run <code>aboard init</code> once. Then paste this line into a new session of {ANY_HARNESS}.
      </p>
      <JoinLine board={board} />
    </Empty>
  );
}
