import type { VNode } from "preact";
import { MarkdownWithExactText } from "../markdown/ExactText";
import { Scroller } from "../parts/Scroller";
import { counted } from "../parts/wording";
import type { OpenBoard } from "../state/openBoard";
import { useTasks } from "../tasks/lists";
import { AgentCard } from "./AgentCard";
import { LocksAndGrants } from "./LocksAndGrants";
import { FirstAgent } from "./Invite";
import styles from "./Members.module.css";
import { PersonRow } from "./People";

export function Roster({ openBoard }: { openBoard: OpenBoard }): VNode | null {
  const { board, members } = openBoard;
  const active = useTasks(board.name, { state: "active", limit: 200 }).data.value?.tasks ?? [];
  if (!members.data.value) return null;
  const { people } = members.data.value;
  const retired = members.data.value.agents.filter((agent) => agent.retired && !active.some(({ owner }) => owner === agent.name));
  const agents = members.data.value.agents.filter((agent) => !retired.includes(agent));
  return (
    <div class={styles.roster}>
      <h2 class={styles.title}>{counted(agents.length, "agent")}</h2>
      <ul class={styles.list}>
        {agents.map((agent) => (
          <AgentCard key={agent.id} openBoard={openBoard} agent={agent} tasks={active.filter(({ owner }) => owner === agent.name)} />
        ))}
      </ul>
      {retired.length > 0 && (
        <p class="muted small">
          {counted(retired.length, "retired agent")}, unused for days. To see {retired.length === 1 ? "it" : "them"}: <code>aboard agents --all</code>
        </p>
      )}
      <h2 class={styles.title}>{counted(people.length, "person", "people")}</h2>
      <ul class={styles.list}>
        {people.map((name) => (
          <PersonRow key={name} board={board} name={name} />
        ))}
      </ul>
      <LocksAndGrants board={board.name} />
      {board.charter.trim() && (
        <>
          <h2 class={styles.title}>Charter</h2>
          <div class={styles.charter}>
            <MarkdownWithExactText text={board.charter} board={board.name} />
          </div>
        </>
      )}
    </div>
  );
}

export function Members({ openBoard }: { openBoard: OpenBoard }): VNode {
  return (
    <Scroller positionKey={`members:${openBoard.board.name}`} label="Who is here" class={styles.wide}>
      {openBoard.members.data.value?.agents.length === 0 && !openBoard.board.archived && <FirstAgent board={openBoard.board} />}
      <Roster openBoard={openBoard} />
    </Scroller>
  );
}
