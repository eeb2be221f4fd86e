// Checks that every style is scoped, and writes each CSS module's types, so that a misspelt class does not compile.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";

/** The colours, and the classes that all screens share. */
const SHARED = ["base.css", "controls.css"];
/** Such as `.history li`. That would also match a list in a message that is drawn inside `.history`. */
const REACHES_INTO_MARKDOWN = /[\w)\]] (:is\()?(p|ul|ol|li|a|code|pre|table|tr|th|td|blockquote|strong|span|div|svg|button)\b/;

/** @type {string[]} */
const problems = [];

for (const file of readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".css"))) {
  if (SHARED.includes(file)) continue;
  if (!file.endsWith(".module.css")) problems.push(`ui/src/${file} is not a CSS module. Name it after its component, as Name.module.css.`);

  const source = readFileSync(`src/${file}`, "utf8").replace(/\/\*.*?\*\//gs, "");
  const selectors = source.match(/[^{};]+(?=\{)/g) ?? [];
  for (const selector of selectors) {
    if (REACHES_INTO_MARKDOWN.test(selector) && !file.endsWith("Markdown.module.css")) {
      problems.push(`ui/src/${file}: "${selector.trim()}" may match inside a message. Use > or a class.`);
    }
  }

  const ownSelectors = selectors.join(" ").replace(/:global\(.*?\)/g, "");
  const classes = new Set(ownSelectors.match(/(?<=\.)[a-z]\w*/gi));
  const fields = [...classes].map((name) => `${name}: string`).join("; ");
  writeFileSync(`src/${file}.d.ts`, `declare const styles: { ${fields} };\nexport default styles;\n`);
}

if (problems.length > 0) {
  console.error(problems.join("\n"));
  process.exitCode = 1;
}
