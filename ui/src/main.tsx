import "./base.css";
import "./controls.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { Refusal, SECRET_STORAGE_KEY, isSignedOut } from "./api/client";
import { signInWithCode } from "./api/session";
import { connection, followStream } from "./api/stream";
import { attention, notifyOfNeeds } from "./attention/attention";
import { ignoreSecondClicks } from "./clicks";
import { App } from "./shell/App";
import { InvitePage } from "./shell/InvitePage";
import { SignIn } from "./shell/SignIn";
import { boards, bookmarks, me } from "./state/account";
import { now } from "./state/clock";
import { theme } from "./state/storage";
import { currentHrefWith, replace, route } from "./state/route";

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

// Another tab has signed in or out.
addEventListener("storage", ({ key }) => {
  // Signing out clears the whole storage. This tab's drafts go too.
  if (key === null) sessionStorage.clear();
  if (key === SECRET_STORAGE_KEY || key === null) location.reload();
});

// A sign-in address that is pasted into an open tab does not load the page by itself.
addEventListener("hashchange", () => {
  if (route.value.query.has("code")) location.reload();
});

function start(): void {
  followStream();
  // The first data is fetched once the stream is open, so that no later change is missed.
  const stopWaiting = connection.subscribe((state) => {
    if (state === "opening") return;
    stopWaiting();
    for (const live of [me, boards, bookmarks, attention]) live.start();
  });
  notifyOfNeeds();
  // The stream says nothing of how far another browser has read, or of a board that has been made private.
  const refresh = (): void => [me, boards, bookmarks, attention].forEach((live) => live.refresh());
  setInterval(() => {
    if (connection.value === "live") refresh();
  }, 60_000);
  addEventListener("focus", refresh);
  // The stream also says nothing of a task that time has made stale.
  now.subscribe(attention.refresh);
}

async function showBoardView(): Promise<void> {
  let problem: Refusal | undefined;
  const code = route.value.query.get("code");
  if (code !== null) {
    replace(currentHrefWith({ code: undefined }));
    await signInWithCode(code).catch((cause: unknown) => (problem = Refusal.from(cause)));
  }

  const hadSession = localStorage.getItem(SECRET_STORAGE_KEY) !== null;
  if (hadSession) start();
  else isSignedOut.value = true;

  effect(() => {
    render(isSignedOut.value ? <SignIn hadSession={hadSession} codeProblem={problem} /> : <App />, document.body);
  });
}

ignoreSecondClicks();
if (location.pathname.startsWith("/invite/")) render(<InvitePage />, document.body);
else await showBoardView();
