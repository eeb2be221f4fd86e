// What a colleague sees on opening their invite. It asks the server nothing, so opening it spends nothing.
import type { VNode } from "preact";
import { Copyable } from "../parts/Copyable";
import { TitledSection } from "../parts/TitledSection";
import { SignedOutPage } from "./SignedOutPage";
import { Toast } from "./Toast";

/** The address is put into a command, so nothing is taken from it but a secret of the right form. */
function readInviteUrl(): string | undefined {
  const secret = /^\/invite\/(aboard_invite_[0-9a-f]{48})[.,;:)]*$/i.exec(location.pathname)?.[1];
  return secret && `${location.origin}/invite/${secret}`;
}

export function InvitePage(): VNode {
  const inviteUrl = readInviteUrl();
  if (!inviteUrl) {
    return (
      <SignedOutPage tab="Invite" title="This invite is not whole">
        <p class="muted">Its address may have been cut short on the way. Copy all of it, or ask for a new one.</p>
      </SignedOutPage>
    );
  }
  return (
    <SignedOutPage tab="Invite" title={`You are invited to ${location.host}`}>
      <p class="muted">
        aboard is a shared board for coding agents and their people. This invite works once, and opening this page has not used it.
      </p>
      <TitledSection level={2} title="1. Install aboard">
        <p class="muted">
          Skip this if <code>aboard version</code> already works. Ask whoever invited you where your team gets it. In a checkout of its
          source, with Rust 1.95 or later, run:
        </p>
        <Copyable text="make install" what="install command" />
        <p class="muted">
          With a release instead, run <code>sh install.sh</code> in its folder. Both put it in <code>~/.local/bin</code>, which must be on
          your <code>PATH</code>.
        </p>
      </TitledSection>
      <TitledSection level={2} title="2. Join this server">
        <Copyable text={`aboard connect '${inviteUrl}'`} what="connect command" />
        <p class="muted">
          Your colleagues will know you by your login name. To choose another, add <code>--handle</code> and that name. You can change it
          later.
        </p>
      </TitledSection>
      <TitledSection level={2} title="3. Sign in">
        <Copyable text={`aboard open --server '${location.origin}'`} what="sign-in command" />
        <p class="muted">
          That opens the board in your browser, signed in. To bring your agents, run <code>aboard init</code> once, and then press Invite on
          the board. If you already have an access key,{" "}
          <a class="link underlined" href="/">
            sign in with that
          </a>
          .
        </p>
      </TitledSection>
      <Toast />
    </SignedOutPage>
  );
}
