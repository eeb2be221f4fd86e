// An agent's permission prompt, answered away from its terminal.
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Agent, PermissionRequest } from "../api/types";
import { RequestedAction } from "../devices/PermissionOrProblem";
import { readRequest } from "../devices/permission";
import { revealHiddenCharacters } from "../markdown/ExactText";
import { Command } from "../parts/Copyable";
import { TextForm, textDraftAt } from "../parts/TextForm";
import { Undoable } from "../parts/Undoable";
import { sendUnlessUndone } from "../state/undo";

export function HowToAttach({ agent: { board, name } }: { agent: Agent }): VNode {
  return (
    <>
      <p class="muted small">If aboard started it, this opens its terminal on its machine:</p>
      <Command board={board} words={`attach ${name}`} />
    </>
  );
}

export function UnrelayedPrompt({ agent, withheld }: { agent: Agent; withheld: boolean | undefined }): VNode {
  return (
    <>
      <p class="muted">
        Answer the prompt in its terminal. It can do nothing until then.{" "}
        {withheld && ["Its machine keeps prompts from this server. There, ", <code>aboard servers relay NAME</code>, " changes that."]}
      </p>
      <HowToAttach agent={agent} />
    </>
  );
}

/** Each answer names the request that was on the page when its button was pressed. */
export function RelayedPrompt({ agent, request }: { agent: Agent; request: PermissionRequest }): VNode {
  const id = `permission:${request.id}`;
  const hasReason = textDraftAt(id).value.text !== "";
  const isGivingReason = useSignal(hasReason);
  const answer = (allow: boolean, reason?: string): Promise<unknown> =>
    dataOf(api.POST("/v1/permissions/{request}", { params: { path: { request: request.id } }, body: { allow, reason } }));
  // A command may be written to look like another tool's input.
  const isCommand = /^(bash|shell)\b/i.test(request.tool);
  const approving = { id, doing: "Approving it", done: `Approved what ${agent.name} asked for` };
  const denying = { id, doing: "Denying it", done: `Denied what ${agent.name} asked for` };
  return (
    <>
      <p>
        It asks to use <b>{revealHiddenCharacters(request.tool)}</b>:
      </p>
      <RequestedAction text={request.summary} sections={isCommand ? undefined : readRequest(request.summary).sections} />
      {!request.exact && (
        <>
          <p class="warn">Part of it is masked or cut, so it can be approved only on {agent.name}’s machine, which shows it whole first.</p>
          <Command words={`approve ${request.id}`} />
        </>
      )}
      <Undoable id={id}>
        <div class="row wrap">
          {request.exact && (
            <button type="button" class="button primary" onClick={() => sendUnlessUndone(approving, () => answer(true))}>
              Approve
            </button>
          )}
          {!isGivingReason.value && [
            <button type="button" class="button" onClick={() => sendUnlessUndone(denying, () => answer(false))}>
              Deny
            </button>,
            <button type="button" class="button quiet" onClick={() => (isGivingReason.value = true)}>
              Deny with a reason…
            </button>,
          ]}
        </div>
        {isGivingReason.value && (
          <TextForm
            draftKey={id}
            label="Why not, or what to do instead"
            verb="Deny"
            takesFocus={!hasReason}
            canSend
            undoable={denying}
            send={(reason) => answer(false, reason)}
          />
        )}
      </Undoable>
    </>
  );
}
