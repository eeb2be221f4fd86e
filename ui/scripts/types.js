// Writes the API's types from the OpenAPI document that the debug binary serves. They are not committed, so they cannot go stale.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import openapi, { astToString } from "openapi-typescript";

const binary = resolve("..", process.env.CARGO_TARGET_DIR ?? "target", "debug/aboard");
const home = mkdtempSync(join(tmpdir(), "aboard-"));
const env = { HOME: home, ABOARD_HOME: home };

try {
  const [url] = /http:[^"]+/.exec(execFileSync(binary, ["up", "--json"], { env, encoding: "utf8" })) ?? [""];
  const document = await fetch(`${url}/v1/openapi.json`);
  writeFileSync("src/api/schema.d.ts", astToString(await openapi(await document.text(), { defaultNonNullable: false })));
} finally {
  execFileSync(binary, ["down"], { env });
  rmSync(home, { recursive: true });
}
