import "./members.css";
import type { VNode } from "preact";
import { answer, api } from "../api/client";
import type { Agent, Mode, Presence, Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { Markdown } from "../parts/Markdown";
import { harnessTitle } from "../parts/harness";
import { Select } from "../parts/Select";
import { handle } from "../state/account";
import { attempt } from "../state/action";
import { age, momentOf } from "../state/clock";
import type { Place } from "../state/place";
import { taskHref } from "../state/route";
import { useTasks } from "../tasks/lists";
import { FirstAgent } from "./Invite";

const PRESENCES: Record<Presence, string> = {
  working: "Working",
  idle: "Idle",
  waiting: "Needs permission",
  limited: "Model failing",
  no_session: "No session",
};
const MODES: Record<Mode, string> = {
  focused: "Wakes when addressed",
  all: "Wakes for everything",
  humans: "Wakes for people only",
  off: "Never wakes",
};

function AgentCard({ place: { board, members }, agent, tasks }: { place: Place; agent: Agent; tasks: Task[] }): VNode {
  const { name, harness, role, owner, presence, presence_at, mode } = agent;
  const setMode = (picked: Mode): void => {
    const request = api.PATCH("/v1/boards/{board}/agents/{name}", { params: { path: { board: board.name, name } }, body: { mode: picked } });
    void attempt(() => answer(request).finally(members.refresh));
  };
  const facts = [harness && (harnessTitle(harness)), board.roles.length > 1 && role, owner === handle() ? "yours" : `${owner}’s`];
  return (
    <li class="member" data-presence={presence}>
      <Avatar name={name}>
        <span class="light" />
      </Avatar>
      <div class="row">
        <b class="grow clipped">{name}</b>
        <span class="presence small" title={`Since ${momentOf(presence_at)}`}>
          {PRESENCES[presence]} · {age(presence_at) || "now"}
        </span>
      </div>
      <p class="muted small clipped">{facts.filter(Boolean).join(" · ")}</p>
      {tasks.slice(0, 3).map((task) => (
        <a key={task.ref} class="held small clipped" href={taskHref(board.name, task.ref)}>
          <span class="muted">{task.ref}</span> {task.title}
        </a>
      ))}
      {owner === handle() && !board.archived ? (
        <Select label={`When ${name} wakes`} value={mode} options={Object.entries(MODES) as [Mode, string][]} onPick={setMode} />
      ) : (
        <p class="muted small">{MODES[mode]}</p>
      )}
    </li>
  );
}

export function Roster({ place }: { place: Place }): VNode {
  const { board, members } = place;
  const active = useTasks(board.name, { state: "active", limit: 200 }).data.value?.tasks ?? [];
  const { agents = [], people = [] } = members.data.value ?? {};
  return (
    <div class="roster">
      <h2>Agents {agents.length}</h2>
      <ul class="members">
        {agents.map((agent) => (
          <AgentCard key={agent.id} place={place} agent={agent} tasks={active.filter(({ owner }) => owner === agent.name)} />
        ))}
      </ul>
      <h2>People {people.length}</h2>
      <ul class="members">
        {people.map((name) => (
          <li key={name} class="row person-row">
            <Avatar name={name} isPerson size={24} />
            <span class="grow clipped">{name}</span>
            <span class="muted small">{[name === handle() && "you", board.owners.includes(name) && "owner"].filter(Boolean).join(" · ")}</span>
          </li>
        ))}
      </ul>
      {board.charter.trim() && [<h2>Charter</h2>, <Markdown text={board.charter} board={board.name} />]}
    </div>
  );
}

export function Members({ place }: { place: Place }): VNode {
  return (
    <div class="scrolls whole-roster" role="region" aria-label="Who is here" tabIndex={0}>
      {place.members.data.value?.agents.length === 0 && !place.board.archived && <FirstAgent board={place.board} />}
      <Roster place={place} />
    </div>
  );
}
