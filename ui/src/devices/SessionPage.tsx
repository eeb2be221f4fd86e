import type { VNode } from "preact";
import { Age } from "../parts/Age";
import { Part } from "../parts/Part";
import { Problem } from "../parts/Problem";
import { harnessTitle } from "../parts/harness";
import { Header } from "../shell/Screen";
import { handle } from "../state/account";
import { taskHref } from "../state/route";
import { loadSession, useDeviceData } from "./data";
import { Reader } from "./Reader";
import { SessionState, StateBasis } from "./Sessions";

export function SessionPage({ id }: { id: string }): VNode {
  const live = useDeviceData(() => loadSession(id), [id]);
  const session = live.data.value;
  return (
    <>
      <Header title={`Session ${id}`} />
      <div class="scrolls">
        {!session && <Problem of={live.problem.value} />}
        {session && (
          <div class="stack sheet">
            <dl class="pairs">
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
                {harnessTitle(session.harness)} on {session.person}’s {session.device ?? session.host} {session.folder && <code>{session.folder}</code>}
              </dd>
              <dt>Its own id</dt>
              <dd>
                <code>{session.native_id}</code>
              </dd>
              {session.tasks.length > 0 && <dt>Tasks</dt>}
              {session.tasks.length > 0 && (
                <dd>
                  {session.tasks.map(({ board, ref }) => (
                    <a key={board + ref} class="tag" href={taskHref(board, ref)}>
                      #{board} {ref}
                    </a>
                  ))}
                </dd>
              )}
            </dl>
            {session.person === handle() && (
              <Part level={2} title="History">
                <Reader session={session} />
              </Part>
            )}
          </div>
        )}
      </div>
    </>
  );
}
