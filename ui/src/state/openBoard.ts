// The board that is open, and who is on it.
import { api, dataOf } from "../api/client";
import { boardOf } from "../api/stream";
import type { Agents, Board } from "../api/types";
import { Live, useLive } from "./live";

export interface OpenBoard {
  board: Board;
  members: Live<Agents>;
}

/** The agents first, then the people, and last the retired agents. */
export function memberNames({ members }: OpenBoard): string[] {
  const { agents = [], people = [] } = members.data.value ?? {};
  const names = (areRetired: boolean): string[] => agents.filter(({ retired = false }) => retired === areRetired).map(({ name }) => name);
  return [...names(false), ...people, ...names(true)];
}

export function useOpenBoard(board: Board): OpenBoard {
  const members = (): Live<Agents> =>
    new Live(
      () => dataOf(api.GET("/v1/boards/{board}/agents", { params: { path: { board: board.name } } })),
      (update, known) => {
        if (boardOf(update) !== board.name) return false;
        // A message or a task may lift a brake.
        if (known?.brakes.length) return true;
        return update.event === "presence" || (update.event === "event" && /^(agent|person|brake)/.test(update.data.kind));
      },
    );
  return { board, members: useLive(members, [board.name]) };
}
