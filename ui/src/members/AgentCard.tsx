import { ChevronDown, Circle, CircleCheck, UserMinus } from "lucide-preact";
import type { VNode } from "preact";
import { api, dataOf } from "../api/client";
import type { Agent, Mode, Presence, Task } from "../api/types";
import { Avatar } from "../parts/Avatar";
import { dialog } from "../parts/Dialog";
import { FormDialog } from "../parts/FormDialog";
import { Menu, MenuItem } from "../parts/Menu";
import { harnessTitle } from "../parts/harness";
import { handle, isOwnerOf } from "../state/account";
import { runWithToast } from "../state/action";
import { age, momentOf } from "../state/clock";
import type { OpenBoard } from "../state/openBoard";
import { taskHref } from "../state/route";
import styles from "./AgentCard.module.css";

const PRESENCES: Record<Presence, string> = {
  working: "Working",
  idle: "Idle",
  waiting: "Needs permission",
  limited: "Model failing",
  no_session: "No session",
};
export const MODES: Record<Mode, string> = {
  focused: "Wakes when addressed",
  all: "Wakes for everything",
  humans: "Wakes for people only",
  off: "Never wakes",
};

function RemoveDialog({ agent: { board, name } }: { agent: Agent }): VNode {
  const submit = async (): Promise<string> => {
    await dataOf(api.DELETE("/v1/boards/{board}/agents/{name}", { params: { path: { board, name } } }));
    return `Removed ${name}`;
  };
  return (
    <FormDialog title={`Remove ${name} from ${board}?`} verb="Remove it" isDangerous submit={submit}>
      <p class="muted">
        It can no longer read or write here. Its messages stay, and its unfinished tasks show as stale until you assign them.
      </p>
    </FormDialog>
  );
}

function Settings({ openBoard: { board, members }, agent }: { openBoard: OpenBoard; agent: Agent }): VNode {
  const { name, mode } = agent;
  const isMine = agent.owner === handle();
  if (board.archived || !(isMine || isOwnerOf(board.name))) return <p class="muted small">{MODES[mode]}</p>;
  const setMode = (picked: Mode): void => {
    const params = { path: { board: board.name, name } };
    void runWithToast(() =>
      dataOf(api.PATCH("/v1/boards/{board}/agents/{name}", { params, body: { mode: picked } })).then(members.refresh),
    );
  };
  const modes = isMine ? (Object.keys(MODES) as Mode[]) : [];
  return (
    <Menu label={`${name}: ${MODES[mode]}`} class={styles.mode} buttonContent={[MODES[mode], <ChevronDown />]}>
      {modes.map((choice) => (
        <MenuItem key={choice} icon={choice === mode ? CircleCheck : Circle} text={MODES[choice]} onPick={() => setMode(choice)} />
      ))}
      {isMine && <hr />}
      <MenuItem icon={UserMinus} text="Remove from the board…" onPick={() => (dialog.value = <RemoveDialog agent={agent} />)} />
    </Menu>
  );
}

export function AgentCard({ openBoard, agent, tasks }: { openBoard: OpenBoard; agent: Agent; tasks: Task[] }): VNode {
  const { name, harness, role, owner, presence, presence_at } = agent;
  const facts = [harness && harnessTitle(harness), openBoard.board.roles.length > 1 && role, owner === handle() ? "yours" : `${owner}’s`];
  return (
    <li class={styles.agent} data-presence={presence}>
      <Avatar name={name}>
        <span class={styles.light} />
      </Avatar>
      <div class={`row wrap ${styles.heading}`}>
        <b>{name}</b>
        <span class={`small ${styles.presence}`} title={`Since ${momentOf(presence_at)}`}>
          {PRESENCES[presence]} · {age(presence_at) || "now"}
        </span>
      </div>
      <p class="muted small clipped">{facts.filter(Boolean).join(" · ")}</p>
      {tasks.slice(0, 3).map((task) => (
        <a key={task.ref} class={`small clipped ${styles.task}`} href={taskHref(task.board, task.ref)}>
          <span class="muted">{task.ref}</span> {task.title}
        </a>
      ))}
      <Settings openBoard={openBoard} agent={agent} />
    </li>
  );
}
