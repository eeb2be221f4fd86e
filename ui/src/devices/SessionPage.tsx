import type { VNode } from "preact";
import type { Session } from "../api/types";
import { Age } from "../parts/Age";
import { dialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { FormDialog } from "../parts/FormDialog";
import { TitledSection } from "../parts/TitledSection";
import { Problem } from "../parts/Problem";
import { Scroller } from "../parts/Scroller";
import { harnessTitle } from "../parts/harness";
import { Header } from "../shell/Screen";
import { boards, handle } from "../state/account";
import { draftAt } from "../state/draft";
import { taskHref } from "../state/route";
import { loadSession, startDispatch, useDeviceData } from "./data";
import { HistoryReader } from "./HistoryReader";
import { SessionState, StateBasis } from "./Sessions";
import sheet from "./Sheet.module.css";

/** A dispatch is recorded on a board: the session's own, or else one that the person picks. */
function SendPromptDialog({ session }: { session: Session }): VNode {
  const open = boards.data.value?.filter(({ joined, archived }) => joined && !archived).map(({ name }) => name) ?? [];
  const draft = draftAt(`message:${session.id}`, { prompt: "", board: session.board ?? session.tasks[0]?.board ?? open[0] ?? "" });
  const submit = (): Promise<string> => startDispatch(draft.value.board, { session: session.id, prompt: draft.value.prompt }, draft);
  return (
    <FormDialog title={`Send a prompt to ${session.id}`} verb="Send it" submit={submit} discard={draft.clear}>
      <Field label="Prompt" draft={draft} name="prompt" isMultiline required autoFocus />
      <label class="labelled">
        Record it on the board
        <select
          class="field"
          required
          value={draft.value.board}
          onChange={({ currentTarget }) => draft.change({ board: currentTarget.value })}
        >
          {open.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
    </FormDialog>
  );
}

export function SessionPage({ id }: { id: string }): VNode {
  const live = useDeviceData(() => loadSession(id), [id]);
  const session = live.data.value;
  return (
    <>
      <Header title={`Session ${id}`}>
        <p class="grow" />
        {session?.person === handle() && session.device && !session.gone && (
          <button type="button" class="button" onClick={() => (dialog.value = <SendPromptDialog session={session} />)}>
            Send a prompt…
          </button>
        )}
      </Header>
      <Scroller positionKey={`session:${id}`} label="The session">
        {!session && <Problem of={live.problem.value} />}
        {session && (
          <div class={`stack ${sheet.sheet}`}>
            <dl class={sheet.pairs}>
              <dt>State</dt>
              <dd>
                <SessionState session={session} /> <StateBasis session={session} />
              </dd>
              <dt>Active</dt>
              <dd>
                <Age at={session.active_at} />
              </dd>
              <dt>Where</dt>
              <dd>
                {harnessTitle(session.harness)} on {session.person}’s {session.device ?? session.host}{" "}
                {session.folder && <code>{session.folder}</code>}
              </dd>
              <dt>Harness id</dt>
              <dd>
                <code>{session.native_id}</code>
              </dd>
              {session.tasks.length > 0 && <dt>Tasks</dt>}
              {session.tasks.length > 0 && (
                <dd>
                  {session.tasks.map(({ board, ref }) => (
                    <a key={board + ref} class="tag" href={taskHref(board, ref)}>
                      <span class="clipped">#{board}</span> {ref}
                    </a>
                  ))}
                </dd>
              )}
            </dl>
            {session.person === handle() && (
              <TitledSection level={2} title="History">
                <HistoryReader session={session} />
              </TitledSection>
            )}
          </div>
        )}
      </Scroller>
    </>
  );
}
