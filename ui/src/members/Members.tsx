import type { VNode } from "preact";
import { Written } from "../markdown/ExactText";
import { Scroller } from "../parts/Scroller";
import { counted } from "../parts/wording";
import type { Place } from "../state/place";
import { useTasks } from "../tasks/lists";
import { AgentCard } from "./AgentCard";
import { Holdings } from "./Holdings";
import { FirstAgent } from "./Invite";
import styles from "./Members.module.css";
import { PersonRow } from "./People";

export function Roster({ place }: { place: Place }): VNode | null {
  const { board, members } = place;
  const active = useTasks(board.name, { state: "active", limit: 200 }).data.value?.tasks ?? [];
  if (!members.data.value) return null;
  const { agents, people } = members.data.value;
  return (
    <div class={styles.roster}>
      <h2 class={styles.title}>{counted(agents.length, "agent")}</h2>
      <ul class={styles.list}>
        {agents.map((agent) => (
          <AgentCard key={agent.id} place={place} agent={agent} tasks={active.filter(({ owner }) => owner === agent.name)} />
        ))}
      </ul>
      <h2 class={styles.title}>{counted(people.length, "person", "people")}</h2>
      <ul class={styles.list}>
        {people.map((name) => (
          <PersonRow key={name} board={board} name={name} />
        ))}
      </ul>
      <Holdings board={board.name} />
      {board.charter.trim() && (
        <>
          <h2 class={styles.title}>Charter</h2>
          <div class={styles.charter}>
            <Written text={board.charter} board={board.name} />
          </div>
        </>
      )}
    </div>
  );
}

export function Members({ place }: { place: Place }): VNode {
  return (
    <Scroller place={`members:${place.board.name}`} label="Who is here" class={styles.wide}>
      {place.members.data.value?.agents.length === 0 && !place.board.archived && <FirstAgent board={place.board} />}
      <Roster place={place} />
    </Scroller>
  );
}
