// The people on a board.
import { Ellipsis, Pencil, ShieldCheck, UserMinus } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf, idempotencyHeader } from "../api/client";
import type { Board } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { Command } from "../parts/Copyable";
import { Dialog, dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { Menu, MenuItem } from "../parts/Menu";
import { handle, isOwnerOf, me } from "../state/account";
import { draftAt } from "../state/draft";
import styles from "./People.module.css";

export function Rename({ person }: { person: string }): VNode {
  const draft = draftAt(`rename:${person}`, { handle: person });
  const submit = async (): Promise<string> => {
    const body = { handle: draft.value.handle };
    const params = { path: { handle: person }, header: idempotencyHeader(draft.attempt(), body) };
    const renamed = await dataOf(api.POST("/v1/people/{handle}/rename", { params, body }));
    draft.clear();
    me.refresh();
    return `${person} is now called ${renamed.person.handle}`;
  };
  return (
    <FormDialog title={person === handle() ? "Change your handle" : `Rename ${person}`} verb="Rename" submit={submit} discard={draft.clear}>
      <Field
        label="Handle"
        draft={draft}
        name="handle"
        required
        autoFocus
        pattern="\s*@?[A-Za-z0-9][\w\-]{0,39}\s*"
        title="Up to 40 letters, digits, - and _"
      />
      <p class="muted">It changes on every board of this server. Messages that are already posted keep the old one.</p>
    </FormDialog>
  );
}

function RemoveDialog({ board, person }: { board: string; person: string }): VNode {
  const isMe = person === handle();
  const submit = async (): Promise<string> => {
    await dataOf(api.DELETE("/v1/boards/{board}/people/{handle}", { params: { path: { board, handle: person } } }));
    return isMe ? `You have left ${board}` : `Removed ${person}`;
  };
  return (
    <FormDialog
      title={isMe ? `Leave ${board}?` : `Remove ${person} from ${board}?`}
      verb={isMe ? "Leave it" : "Remove them"}
      isDangerous
      submit={submit}
    >
      <p class="muted">{isMe ? "Your" : "Their"} agents are removed too. The messages stay.</p>
    </FormDialog>
  );
}

/** A browser may give nobody more rights, since they would outlive its session. */
function RightsDialog({ board, person }: { board: Board; person: string }): VNode {
  const isOwner = board.owners.includes(person);
  return (
    <Dialog title={`Change ${person}’s rights`}>
      <p class="muted">
        That takes your key, so it is done in a terminal. To make them {isOwner ? "no longer " : ""}an owner of this board:
      </p>
      <Command board={board.name} words={`board add ${person} ${isOwner ? "--member" : "--owner"}`} />
      {me.data.value?.role === "admin" && [
        <p class="muted">
          To make them an admin of the server, or with <code>member</code> no longer one:
        </p>,
        <Command words={`people role ${person} admin`} />,
      ]}
    </Dialog>
  );
}

export function PersonRow({ board, name }: { board: Board; name: string }): VNode {
  const isMe = name === handle();
  const isOwner = board.owners.includes(name);
  const mayRename = isMe || me.data.value?.role === "admin";
  const isOnlyOwner = isOwner && board.owners.length === 1;
  const mayRemove = (isMe || isOwnerOf(board.name)) && !isOnlyOwner;
  return (
    <li class={`row ${styles.person}`}>
      <Avatar name={name} isPerson size={24} />
      <span class="grow clipped">{name}</span>
      <span class={`muted small ${styles.standing}`}>{[isMe && "you", isOwner && "owner"].filter(Boolean).join(" · ")}</span>
      {(mayRename || mayRemove) && (
        <Menu label={`More about ${name}`} buttonContent={<Ellipsis />}>
          {mayRename && <MenuItem icon={Pencil} text="Rename…" onPick={() => (dialog.value = <Rename person={name} />)} />}
          {!isMe && isOwnerOf(board.name) && (
            <MenuItem
              icon={ShieldCheck}
              text="Change their rights…"
              onPick={() => (dialog.value = <RightsDialog board={board} person={name} />)}
            />
          )}
          {mayRemove && (
            <MenuItem
              icon={UserMinus}
              text={isMe ? "Leave the board…" : "Remove from the board…"}
              onPick={() => (dialog.value = <RemoveDialog board={board.name} person={name} />)}
            />
          )}
        </Menu>
      )}
    </li>
  );
}
