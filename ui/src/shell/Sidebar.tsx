import { Archive, Hash, Inbox, Laptop, type LucideIcon, Pause, Plus } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Board } from "../api/types";
import { attention } from "../attention/attention";
import { closeDialog, dialog } from "../parts/Dialog";
import { boards, bookmarkOf } from "../state/account";
import { href, route } from "../state/route";
import { Account } from "./Account";
import { NewBoard } from "./NewBoard";
import styles from "./Sidebar.module.css";

interface Props {
  path: string[];
  icon: LucideIcon;
  label: string;
  children?: ComponentChildren;
}

function Entry({ path, icon: Icon, label, children }: Props): VNode {
  const isHere = path.every((part, index) => route.value.path[index] === part);
  return (
    <a class={styles.entry} href={href(path)} aria-current={isHere && "page"} onClick={closeDialog}>
      <Icon />
      <span class="grow clipped">{label}</span>
      {children}
    </a>
  );
}

function Boards({ of }: { of: Board[] }): VNode {
  return (
    <ul class={styles.entries}>
      {of.map(({ name, archived, paused, joined }) => {
        const unread = joined && !archived ? bookmarkOf(name).unread : 0;
        return (
          <li key={name} class={unread ? styles.unread : undefined}>
            <Entry path={["boards", name]} icon={archived ? Archive : paused ? Pause : Hash} label={name}>
              {unread > 0 && (
                <span class={styles.count}>
                  {unread > 99 ? "99+" : unread}
                  <span class="unseen"> unread</span>
                </span>
              )}
            </Entry>
          </li>
        );
      })}
    </ul>
  );
}

export function Sidebar(): VNode {
  const all = boards.data.value ?? [];
  const needs = attention.data.value?.length ?? 0;
  const others = {
    "Open to join": all.filter((board) => !board.joined && !board.archived),
    Archived: all.filter((board) => board.archived),
  };
  return (
    <nav class={styles.sidebar} aria-label="Main">
      <p class={styles.brand}>
        <img src="/assets/icon.svg" alt="" width={22} height={22} /> aboard
      </p>
      <div class={`scrolls ${styles.list}`}>
        <Entry path={["needs-you"]} icon={Inbox} label="Needs you">
          {needs > 0 && <span class={`${styles.count} ${styles.loud}`}>{needs}</span>}
        </Entry>
        <Entry path={["devices"]} icon={Laptop} label="Devices" />
        <div class={styles.group}>
          <span class="grow">Boards</span>
          <button
            type="button"
            class="button quiet icon"
            aria-label="New board"
            title="New board"
            onClick={() => (dialog.value = <NewBoard />)}
          >
            <Plus />
          </button>
        </div>
        <Boards of={all.filter((board) => board.joined && !board.archived)} />
        {Object.entries(others).map(
          ([title, some]) =>
            some.length > 0 && (
              <details key={title}>
                <summary class={styles.group}>{title}</summary>
                <Boards of={some} />
              </details>
            ),
        )}
      </div>
      <Account />
    </nav>
  );
}
