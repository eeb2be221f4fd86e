// Writes dist, which is committed so that `cargo install` needs no Node. With --check it only says whether dist is stale.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

/** @type {import("esbuild").Plugin} What `import()` names is an entry point of its own, and is fetched by that name. */
const lazyScripts = {
  name: "lazy-scripts",
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path }) =>
      kind === "dynamic-import" ? { path: `/assets/${basename(path)}.js`, external: true } : undefined,
    );
  },
};

const { outputFiles, metafile } = await build({
  entryPoints: { app: "src/main.tsx", highlight: "src/code/highlight.ts", layout: "src/tasks/layout.ts" },
  plugins: [lazyScripts],
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: ["chrome125", "firefox128", "safari17.5"],
  external: ["/assets/*"],
  // Names are kept, so that a stack trace can be read and a class can be found in its module.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  banner: { js: "// Built from ui/src by `make ui`. What it includes of others is in licenses.txt." },
  metafile: true,
  write: false,
});

const FONT = "node_modules/@fontsource-variable/inter";
const folders = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const licenses = [...new Set([...folders, FONT])].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file`);
  return `== ${folder.replace("node_modules/", "")} ==\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});

const files = new Map([
  ["inter.woff2", readFileSync(`${FONT}/files/inter-latin-wght-normal.woff2`)],
  ["licenses.txt", Buffer.from(licenses.join("\n"))],
]);
for (const name of readdirSync("static")) files.set(name, readFileSync(`static/${name}`));
for (const file of outputFiles) files.set(basename(file.path), Buffer.from(file.contents));

for (const [name, bytes] of files) {
  if (!process.argv.includes("--check")) {
    writeFileSync(`dist/${name}`, bytes);
  } else if (!bytes.equals(readFileSync(`dist/${name}`))) {
    console.error(`ui/dist/${name} is stale. Run: make ui`);
    process.exitCode = 1;
  }
}
