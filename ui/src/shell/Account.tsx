import { Bell, ChevronsUpDown, LogOut, Pencil } from "lucide-preact";
import type { VNode } from "preact";
import { signOut } from "../api/session";
import { isNotifying, setNotifying } from "../attention/attention";
import { Rename } from "../members/People";
import { Avatar } from "../parts/Avatar";
import { dialog } from "../parts/Dialog";
import { Menu, MenuItem } from "../parts/Menu";
import { handle } from "../state/account";
import { runWithToast } from "../state/action";
import { theme } from "../state/storage";
import styles from "./Account.module.css";

const THEMES = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function Account(): VNode {
  const buttonContent = (
    <>
      <Avatar name={handle()} isPerson size={24} />
      <span class="grow clipped">
        <b class={styles.handle}>{handle()}</b>
        <span class="small"> {location.host}</span>
      </span>
      <ChevronsUpDown />
    </>
  );
  return (
    <Menu class={styles.account} label={`${handle()}: settings`} buttonContent={buttonContent}>
      <div class={`segments ${styles.themes}`} role="group" aria-label="Theme">
        {THEMES.map(([value, text]) => (
          <button type="button" key={value} aria-pressed={theme.value === value} onClick={() => theme.set(value)}>
            {text}
          </button>
        ))}
      </div>
      <hr />
      <MenuItem icon={Bell} text={`Turn notifications ${isNotifying() ? "off" : "on"}`} onPick={() => void setNotifying(!isNotifying())} />
      <MenuItem icon={Pencil} text="Change your handle…" onPick={() => (dialog.value = <Rename person={handle()} />)} />
      <MenuItem icon={LogOut} text="Sign out of this browser" onPick={() => void runWithToast(signOut)} />
    </Menu>
  );
}
