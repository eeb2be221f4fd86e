// The board that is open, and who is on it.
import { answer, api } from "../api/client";
import { boardOf } from "../api/stream";
import type { Agents, Board } from "../api/types";
import { Live, useLive } from "./live";

export interface Place {
  board: Board;
  members: Live<Agents>;
}

/** The agents first, and then the people. */
export function memberNames({ members }: Place): string[] {
  const { agents = [], people = [] } = members.data.value ?? {};
  return [...agents.map(({ name }) => name), ...people];
}

export function usePlace(board: Board): Place {
  const members = (): Live<Agents> =>
    new Live(
      () => answer(api.GET("/v1/boards/{board}/agents", { params: { path: { board: board.name } } })),
      (update, known) => {
        if (boardOf(update) !== board.name) return false;
        // A message or a task may lift a brake.
        if (known?.brakes.length) return true;
        return update.event === "presence" || (update.event === "event" && /^(agent|person|brake)/.test(update.data.kind));
      },
    );
  return { board, members: useLive(members, [board.name]) };
}
