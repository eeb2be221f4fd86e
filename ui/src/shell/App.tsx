import { WifiOff } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { connection } from "../api/stream";
import { attention } from "../attention/attention";
import { NeedsYou } from "../attention/NeedsYou";
import { Devices } from "../devices/Devices";
import { closeDialog, dialog } from "../parts/Dialog";
import { boards, bookmarks, me } from "../state/account";
import { announcement } from "../state/action";
import { href, replace, route } from "../state/route";
import styles from "./App.module.css";
import { BoardScreen } from "./BoardScreen";
import { Welcome } from "./NewBoard";
import { NotFound } from "./Screen";
import { Sidebar } from "./Sidebar";
import { Toast } from "./Toast";

/** By the first part of the address. A screen is given the rest. */
const SCREENS = new Map<string, (props: { path: string[] }) => VNode | null>([
  ["", Start],
  ["needs-you", NeedsYou],
  ["devices", Devices],
  ["boards", BoardScreen],
]);

/** Goes to what needs the person, or else to the board where something last happened. */
function Start(): VNode | null {
  const items = attention.data.value ?? (attention.problem.value && []);
  const latest = boards.data.value?.filter((board) => !board.archived).toSorted((a, b) => b.active_at.localeCompare(a.active_at));
  const board = latest?.find(({ joined }) => joined) ?? latest?.[0];
  useEffect(() => {
    if (items && board) replace(href(items.length ? ["needs-you"] : ["boards", board.name]));
  });
  return board ? null : <Welcome />;
}

export function App(): VNode {
  const [first = "", ...path] = route.value.path;
  const Shown = SCREENS.get(first) ?? NotFound;
  const isReady = me.data.value && boards.data.value && bookmarks.data.value;
  useEffect(closeDialog, [route.value]);
  return (
    <div class={styles.app}>
      <button type="button" class={`button ${styles.skip}`} onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <div class={styles.side}>{isReady && <Sidebar />}</div>
      <main class={styles.main} tabIndex={-1}>
        <div role="alert">
          {connection.value === "lost" && (
            <p class="banner">
              <WifiOff /> The server is not answering. Your draft is kept, and this page catches up when it is back.
            </p>
          )}
        </div>
        {isReady && <Shown path={path} />}
      </main>
      {dialog.value}
      <Toast />
      <div class="unseen" aria-live="polite">
        {announcement}
      </div>
    </div>
  );
}
