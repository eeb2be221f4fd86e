import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { Refusal } from "../api/client";
import { signInWithKey } from "../api/session";
import { Problem } from "../parts/Problem";
import { useAction } from "../state/action";
import { SignedOutPage } from "./SignedOutPage";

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

export function SignIn({ hadSession, codeProblem }: { hadSession: boolean; codeProblem: Refusal | undefined }): VNode {
  const key = useSignal("");
  const action = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(() => signIn(key.value));
  };
  return (
    <SignedOutPage tab="Sign in" title="Sign in to aboard">
      <p class="muted">
        {hadSession && "This browser’s session has ended. "}
        Run <code>aboard open</code> in a terminal, or paste an access key.
      </p>
      <form class="stack" onSubmit={submit}>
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
        <Problem of={action.problem ?? codeProblem} />
        <button class="button primary">Sign in</button>
      </form>
      <p class="muted small">
        <code>aboard keys create NAME</code> makes a key. This browser does not keep it, and revoking it signs the browser out.
      </p>
    </SignedOutPage>
  );
}
