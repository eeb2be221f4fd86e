import type { Sender } from "../api/types";

/** A member's name, labelled if it is an agent that does not work for the reader. */
export function attributed(name: string, sender: Sender | null | undefined): string {
  return sender === "other_agent" ? `${name} (another person’s agent)` : name;
}
