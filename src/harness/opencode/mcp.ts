// Gives OpenCode aboard's MCP server. As a plugin it needs no change to opencode.json, which is the user's.

import type { Hooks } from "@opencode-ai/plugin";

declare const ABOARD: { program: string; home: string | null };

export function aboardMcp(): Promise<Hooks> {
  return Promise.resolve({
    config: (config) => {
      const environment: Record<string, string> = ABOARD.home === null ? {} : { ABOARD_HOME: ABOARD.home };
      config.mcp = { aboard: { type: "local", command: [ABOARD.program, "mcp"], environment }, ...config.mcp };
      return Promise.resolve();
    },
  });
}
