// What a board's members hold: locks on resources, and grants of a person's powers.
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Grant, ResourceLock, Update } from "../api/types";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { listed } from "../parts/wording";
import { momentOf } from "../state/clock";
import { Live, useClockRefresh, useLive } from "../state/live";
import styles from "./Members.module.css";

const POWERS: Record<Grant["scopes"][number], string> = {
  assign: "assign tasks",
  accept: "accept tasks",
  sessions: "see sessions",
  history: "read their history",
  dispatch: "start work on devices",
};

/** What a grant allows, as the words after "may". */
export function describeGrant({ scopes, tasks, sessions }: Grant): string {
  const limits = [...tasks, ...sessions];
  return `${listed(scopes.map((scope) => POWERS[scope]))}, ${limits.length > 0 ? `only for ${listed(limits)}` : "on the whole board"}`;
}

export function revokeGrant({ board, id }: Grant): Promise<unknown> {
  return dataOf(api.DELETE("/v1/boards/{board}/grants/{grant}", { params: { path: { board, grant: id } } }));
}

async function loadLocksAndGrants(board: string): Promise<{ locks: ResourceLock[]; grants: Grant[] }> {
  const params = { path: { board } };
  const { locks } = await dataOf(api.GET("/v1/boards/{board}/locks", { params }));
  const { grants } = await dataOf(api.GET("/v1/boards/{board}/grants", { params }));
  return { locks, grants };
}

function LockRow({ board, lock: { name, holder, expires_at } }: { board: string; lock: ResourceLock }): VNode {
  const submit = async (): Promise<string> => {
    await dataOf(api.POST("/v1/boards/{board}/locks/release", { params: { path: { board } }, body: { name } }));
    return `Released ${name}`;
  };
  const confirmation = (
    <FormDialog title={`Release ${name}?`} verb="Release it" submit={submit}>
      <p class="muted">{holder} may still be working on it.</p>
    </FormDialog>
  );
  return (
    <li class="row small">
      <span class="grow" title={`Until ${momentOf(expires_at)}`}>
        <b>{holder}</b> holds <code>{name}</code>
      </span>
      <button type="button" class="button quiet" onClick={() => (dialog.value = confirmation)}>
        Release…
      </button>
    </li>
  );
}

function GrantRow({ grant }: { grant: Grant }): VNode {
  const confirmation = (
    <FormDialog
      title={`Revoke ${grant.agent}’s grant?`}
      verb="Revoke it"
      isDangerous
      submit={() => revokeGrant(grant).then(() => `Revoked ${grant.agent}’s grant`)}
    >
      <p class="muted">The grant lets it {describeGrant(grant)}.</p>
    </FormDialog>
  );
  return (
    <li class="row small">
      <span class="grow">
        <b>{grant.agent}</b> may {describeGrant(grant)}
        {!grant.confirmed && ", once that is confirmed"}
      </span>
      <button type="button" class="button quiet" onClick={() => (dialog.value = confirmation)}>
        Revoke…
      </button>
    </li>
  );
}

export function LocksAndGrants({ board }: { board: string }): VNode {
  const isAffected = ({ event, data }: Update): boolean =>
    event === "event" && data.board === board && /lock|grant|_removed/.test(data.kind);
  const live = useLive(() => new Live(() => loadLocksAndGrants(board), isAffected), [board]);
  // Locks and grants run out with no event.
  useClockRefresh(live);
  const { locks = [], grants = [] } = live.data.value ?? {};
  return (
    <>
      {locks.length > 0 && <h2 class={styles.title}>Locks</h2>}
      <ul>
        {locks.map((lock) => (
          <LockRow key={lock.name} board={board} lock={lock} />
        ))}
      </ul>
      {grants.length > 0 && <h2 class={styles.title}>Grants</h2>}
      <ul>
        {grants.map((grant) => (
          <GrantRow key={grant.id} grant={grant} />
        ))}
      </ul>
    </>
  );
}
