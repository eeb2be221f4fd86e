// Writes the API's types from the OpenAPI document that the debug binary serves. They are not committed, so they cannot go stale.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import openapi, { astToString } from "openapi-typescript";

const binary = resolve("..", process.env.CARGO_TARGET_DIR ?? "target", "debug/aboard");
const home = mkdtempSync(join(tmpdir(), "aboard-"));
/** @param {string} command */
const aboard = (command) =>
  execFileSync(binary, [command, "--json"], { env: { HOME: home, ABOARD_HOME: home }, encoding: "utf8" });

try {
  const document = await fetch(`${JSON.parse(aboard("up")).server.url}/v1/openapi.json`);
  writeFileSync("src/api/schema.d.ts", astToString(await openapi(await document.text(), { defaultNonNullable: false })));
} finally {
  aboard("down");
  rmSync(home, { recursive: true });
}
