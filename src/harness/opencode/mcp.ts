// Gives OpenCode aboard's MCP server. As a plugin it needs no change to opencode.json, which is the user's.

import { existsSync } from "node:fs";

import type { Hooks } from "@opencode-ai/plugin";

declare const ABOARD: { program: string; home: string | null };

export function aboardMcp(): Promise<Hooks> {
  return Promise.resolve({
    config: (config) => {
      const environment: Record<string, string> = ABOARD.home === null ? {} : { ABOARD_HOME: ABOARD.home };
      // A program that has moved since `aboard init` is looked for on PATH.
      const program = existsSync(ABOARD.program) ? ABOARD.program : "aboard";
      config.mcp = { aboard: { type: "local", command: [program, "mcp"], environment }, ...config.mcp };
      return Promise.resolve();
    },
  });
}
