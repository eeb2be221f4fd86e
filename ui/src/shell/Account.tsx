import { Bell, ChevronsUpDown, LogOut } from "lucide-preact";
import type { VNode } from "preact";
import { signOut } from "../api/session";
import { isNotifying, setNotifying } from "../attention/attention";
import { Avatar } from "../parts/Avatar";
import { Menu } from "../parts/Menu";
import { handle } from "../state/account";
import { attempt } from "../state/action";
import { theme } from "../state/kept";

const THEMES = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function Account(): VNode {
  const face = (
    <>
      <Avatar name={handle()} isPerson size={24} />
      <span class="grow clipped">
        <b>{handle()}</b>
        <span class="muted small"> {location.host}</span>
      </span>
      <ChevronsUpDown />
    </>
  );
  return (
    <Menu class="entry account" label={`${handle()}: settings`} face={face}>
      {() => (
        <>
          <div class="segments themes" role="group" aria-label="Theme">
            {THEMES.map(([value, text]) => (
              <button type="button" key={value} aria-pressed={theme.value === value} onClick={() => theme.set(value)}>
                {text}
              </button>
            ))}
          </div>
          <hr />
          <button type="button" class="menu-item" onClick={() => void setNotifying(!isNotifying())}>
            <Bell /> Turn notifications {isNotifying() ? "off" : "on"}
          </button>
          <button type="button" class="menu-item" onClick={() => void attempt(signOut)}>
            <LogOut /> Sign out of this browser
          </button>
        </>
      )}
    </Menu>
  );
}
