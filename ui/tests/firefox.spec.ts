// The main path in the Firefox that people have. Playwright drives only a patched build, so this uses Puppeteer.
import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import puppeteer, { type Page } from "puppeteer-core";
import { misfits } from "./geometry";
import { test as base } from "./machine";
import { Repository } from "./repository";
import { WIDTHS } from "./scene";
import { WRITTEN } from "./untidy";

const test = base.extend<{ firefox: Page }>({
  firefox: async ({ machine }, use) => {
    const executablePath = process.env.FIREFOX ?? execFileSync("sh", ["-c", "command -v firefox-esr"], { encoding: "utf8" }).trim();
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath,
      env: { HOME: machine.home },
      defaultViewport: WIDTHS.wide,
      timeout: 60_000,
    });
    const page = await browser.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    await use(page);
    await browser.close();
    expect(faults).toEqual([]);
  },
});

test("in Firefox, from signing in to a reply, a diff, an accepted task and what agents write", async ({ machine, ann, firefox }) => {
  const click = (selector: string): Promise<void> => firefox.locator(selector).click();
  const shows = (text: string): Promise<void> => expect.poll(() => firefox.evaluate(() => document.body.innerText)).toContain(text);
  const heightOfBox = (): Promise<number> => firefox.$eval("textarea", (box) => box.offsetHeight);
  const { keyboard } = firefox;

  await firefox.goto(machine.signInUrl());
  await shows("No session");
  await click("textarea");
  const oneLine = await heightOfBox();
  await keyboard.type("@a");
  await firefox.waitForSelector("[role=option]");
  await keyboard.press("Enter");
  await keyboard.type("write the schema");
  await keyboard.down("Shift");
  await keyboard.press("Enter");
  await keyboard.up("Shift");
  await keyboard.type("and an index");
  expect(await heightOfBox()).toBeGreaterThan(oneLine + 10);
  await keyboard.press("Enter");
  await shows("ann: no session is open");
  const [heard] = await ann.readInbox();
  expect(heard).toMatchObject({ body: "@ann write the schema\nand an index", to: ["@ann"] });

  const question = await ann.say("By date or by customer?", { reply_to: heard?.seq, expects_reply: true });
  await firefox.locator(`[data-seq="${question}"]`).hover();
  await click(`[data-seq="${question}"] [aria-label=React]`);
  await click("button::-p-text(👍)");
  await shows("👍 1");
  await click("a::-p-text(1 reply)");
  await shows("Replying to ann");
  await click("[aria-label=Thread] textarea");
  await keyboard.type("By date\n");
  await expect.poll(() => ann.readInbox()).toMatchObject([{ body: "By date", reply_to: question }]);

  await click("[data-tab=tasks]");
  await click("button::-p-text(New task)");
  await click("dialog input");
  await keyboard.type("Write the schema\n");
  await shows("Made T-1");
  await ann.step("T-1", { action: "claim" });
  const repository = new Repository(machine, { "schema.sql": "" });
  repository.addWorktree("ann");
  repository.commit("ann", { "schema.sql": "CREATE TABLE charges (id INTEGER);\n" });
  repository.report("ann", "T-1");
  await click("a::-p-text(Needs you)");
  await click("a::-p-text(Review the changes)");
  await firefox.waitForSelector(".FileDiff_keyword");
  await click("[aria-label='Comment on line 1']");
  await firefox.waitForSelector("textarea:focus");
  await keyboard.type("No key?");
  await shows("Reject with 1 comment");
  await click("button::-p-text(Accept without merging)");
  await shows("Accepted T-1");
  expect((await machine.task("T-1")).state).toBe("accepted");

  for (const text of Object.values(WRITTEN)) await ann.say(text);
  await click("a::-p-text(general)");
  await firefox.reload();
  await shows("日本語の項目");
  for (const viewport of Object.values(WIDTHS)) {
    await firefox.setViewport(viewport);
    expect(await firefox.evaluate(misfits)).toEqual([]);
  }
});
