// Changing a board: its pause, title and charter, how soon it tells of idle work, and whether it is archived.
import { Archive, ArchiveRestore, Ellipsis, Pause, Pencil, Timer } from "lucide-preact";
import type { VNode } from "preact";
import { Refusal, api, dataOf } from "../api/client";
import type { Board, BoardChange } from "../api/types";
import { dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { Menu, MenuItem } from "../parts/Menu";
import { boards, isOwnerOf } from "../state/account";
import { runWithToast } from "../state/action";
import { draftAt } from "../state/draft";

async function changeBoard(board: string, body: BoardChange): Promise<void> {
  await dataOf(api.PATCH("/v1/boards/{board}", { params: { path: { board } }, body }));
  boards.refresh();
}

export function setPaused(board: string, paused: boolean): void {
  void runWithToast(() => changeBoard(board, { paused }));
}

/** Beside a decision that is made away from its board. */
export function PausedNotice({ board }: { board: string }): VNode | null {
  if (!boards.data.value?.find(({ name }) => name === board)?.paused) return null;
  return (
    <p class="banner inset">
      <Pause /> <span class="grow">This board is paused, so what you decide wakes no agent yet.</span>
      <button type="button" class="button" onClick={() => setPaused(board, false)}>
        Resume
      </button>
    </p>
  );
}

function EditBoard({ board }: { board: Board }): VNode {
  const draft = draftAt(`edit-board:${board.name}`, { title: board.title, charter: board.charter });
  const submit = async (): Promise<string> => {
    await changeBoard(board.name, draft.changes);
    draft.clear();
    return `Saved ${board.name}`;
  };
  return (
    <FormDialog title={`Edit ${board.name}`} verb="Save" submit={submit} discard={draft.clear}>
      <Field label="What it is for" draft={draft} name="title" autoFocus />
      {isOwnerOf(board.name) && (
        <Field
          label="Charter"
          draft={draft}
          name="charter"
          isMultiline
          placeholder="Standing instructions, shown to each agent as it joins"
        />
      )}
    </FormDialog>
  );
}

const UNIT_SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };

/** In its largest whole unit, such as `2m`. */
function durationText(seconds: number): string {
  const [unit, length] = Object.entries(UNIT_SECONDS).find(([, each]) => seconds % each === 0) ?? ["s", 1];
  return `${seconds / length}${unit}`;
}

function secondsIn(text: string): number {
  const [, count, unit] = /^([1-9]\d{0,3}) *([dhms])$/.exec(text.trim().toLowerCase()) ?? [];
  if (!unit) throw new Refusal("invalid_request", `“${text.trim()}” is not a length of time.`, "Write it like this: 90s, 5m or 1h.");
  return Number(count) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS];
}

function EditIdleTime({ board }: { board: Board }): VNode {
  const draft = draftAt(`idle-after:${board.name}`, { time: board.idle_seconds ? durationText(board.idle_seconds) : "" });
  const submit = async (): Promise<string> => {
    await changeBoard(board.name, { idle_seconds: secondsIn(draft.value.time) });
    draft.clear();
    return `Saved ${board.name}`;
  };
  return (
    <FormDialog title="When work stands still" verb="Save" submit={submit} discard={draft.clear}>
      <Field label="Tell its person after" draft={draft} name="time" required autoFocus placeholder="Such as 90s, 5m or 1h" />
      <p class="muted">A task that nothing has moved for this long, and that nothing will move, is listed in Needs you.</p>
    </FormDialog>
  );
}

export function BoardMenu({ board }: { board: Board }): VNode | null {
  const { name, archived } = board;
  const isOwner = isOwnerOf(name);
  if (archived && !isOwner) return null;
  const archive = (
    <FormDialog
      title={`Archive ${name}?`}
      verb="Archive it"
      submit={() => changeBoard(name, { archived: true }).then(() => `Archived ${name}`)}
    >
      <p class="muted">It can still be read, but nobody can write to it until you restore it.</p>
    </FormDialog>
  );
  const restore = (): void => void runWithToast(() => changeBoard(name, { archived: false }), `Restored ${name}`);
  return (
    <Menu label="Board settings" class="button icon" buttonContent={<Ellipsis />}>
      {!archived && (
        <MenuItem
          icon={Pencil}
          text={isOwner ? "Edit the title and charter…" : "Edit the title…"}
          onPick={() => (dialog.value = <EditBoard board={board} />)}
        />
      )}
      {!archived && isOwner && (
        <MenuItem icon={Timer} text="When work stands still…" onPick={() => (dialog.value = <EditIdleTime board={board} />)} />
      )}
      {!archived && isOwner && <MenuItem icon={Archive} text="Archive the board…" onPick={() => (dialog.value = archive)} />}
      {archived && <MenuItem icon={ArchiveRestore} text="Restore the board" onPick={restore} />}
    </Menu>
  );
}
