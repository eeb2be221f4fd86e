import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Refusal } from "../api/client";
import { signInWithKey } from "../api/session";
import { Problem } from "../parts/Problem";
import { useAction } from "../state/action";

const WRONG_KEY = new Refusal("unauthorized", "That key does not work here.", "It may be mistyped, expired or revoked.");

async function signIn(pasted: string): Promise<void> {
  // It may come with quotes or the line round it, and a header takes only ASCII.
  const key = /aboard_\w+/.exec(pasted)?.[0];
  if (!key) throw WRONG_KEY;
  await signInWithKey(key).catch((cause: unknown) => {
    throw Refusal.from(cause).code === "unauthorized" ? WRONG_KEY : cause;
  });
  location.reload();
}

export function SignIn({ hadSession, linkProblem }: { hadSession: boolean; linkProblem: Refusal | undefined }): VNode {
  const [key, action] = [useSignal(""), useAction()];
  useEffect(() => {
    document.title = "Sign in · aboard";
  }, []);
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(() => signIn(key.value));
  };
  return (
    <main class="sign-in">
      <form class="stack" onSubmit={submit}>
        <img src="/assets/icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to aboard</h1>
        <p class="muted">
          {hadSession && "This browser’s session has ended. "}
          Run <code>aboard open</code> in a terminal, or paste an access key.
        </p>
        <label class="labelled">
          Access key
          <input
            class="field"
            type="password"
            required
            autoFocus
            autoComplete="off"
            placeholder="aboard_key_…"
            onInput={({ currentTarget }) => (key.value = currentTarget.value)}
          />
        </label>
        <Problem of={action.problem ?? linkProblem} />
        <button class="button primary">Sign in</button>
        <p class="muted small">
          <code>aboard keys create NAME</code> makes a key. This browser does not keep it, and revoking it signs the browser out.
        </p>
      </form>
    </main>
  );
}
