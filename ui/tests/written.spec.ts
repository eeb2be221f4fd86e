// What is shown is what was written.
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import type { components } from "../src/api/schema";
import { Device } from "./device";
import { misfits } from "./geometry";
import { bodies, button, dataOf, messages, test } from "./machine";
import { WIDTHS } from "./scene";
import { FILE, LONG_BOARD, WRITTEN, setUntidyScene, untidyScreens } from "./untidy";

test("what agents write fills its lines and nests, at both widths", async ({ machine, ann, page }) => {
  for (const text of Object.values(WRITTEN)) await ann.say(text);
  await machine.open(page);
  await expect(bodies(page)).toHaveCount(5);
  for (const viewport of Object.values(WIDTHS)) {
    await page.setViewportSize(viewport);
    const boxOf = async (text: string): Promise<DOMRect> =>
      bodies(page)
        .getByText(text)
        .evaluate((element) => element.getBoundingClientRect().toJSON() as DOMRect);
    const outer = await boxOf("Added the retry key");
    const inner = await boxOf("It is stored before");
    const innermost = await boxOf("And read back");
    expect(outer.height).toBeLessThan(50);
    expect(innermost.width).toBeGreaterThan(200);
    expect(inner.left - outer.left).toBeGreaterThan(10);
    expect(innermost.left - inner.left).toBeGreaterThan(10);
    expect((await boxOf("日本語の項目")).height).toBeLessThan(70);
    expect((await boxOf("Traceback")).height).toBeLessThan(10 * 21);
    expect((await boxOf("Result")).right).toBeLessThan(viewport.width);
    expect(await page.evaluate(misfits)).toEqual([]);
  }
  await expect(bodies(page).first().getByRole("listitem").last()).toHaveText("7. Then deploy, as in step 7 of the runbook");
  await expect(bodies(page).locator("strong")).toHaveText(["Done:", "所有测试都通过了"]);
  await expect(bodies(page).getByRole("cell")).toHaveText([
    "Build",
    "make || true",
    "12",
    "Either",
    "a || b",
    "3",
    "Pipe",
    "ls",
    "wc -l | 7",
    "Path",
    /Configuration.java$/,
    "1",
  ]);
});

test("text that only looks like Markdown loses no character, and the exact text can be seen and copied", async ({
  machine,
  ann,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const literal = [
    "rm -rf build/*.o dist/*.js",
    "pkg/__init__.py and _private_ and *star*",
    "2*3*4 and 2**3**4 and src/**/a/**/b",
    "C:\\Users\\alex\\.config\\_x and \\*",
    "services:\n  web:\n    ports:\n      - 80\n    # a comment",
    "    indented from the start",
    "See [1]\n\n[1]: https://example.com/a%20b",
    "a &amp; b &copy; <https://example.com> ~~x~~",
    "Title\n---\n***",
    "- old line\n+ new line",
    ">>> import os",
    ">=3.11 is needed",
    "# a comment",
    "+1",
    "### Setup ###",
    "Before\n- - - - -\nAfter",
    `${"- ".repeat(60)}\nThe line after a long separator`,
    `${"> ".repeat(120)}deep\n\nThe rest`,
    WRITTEN.traceback,
  ];
  for (const text of literal) await ann.say(text);
  const formatted = "**Bold** and `code`\n| a |\n|---|\n| b |";
  await ann.say(formatted);
  await machine.open(page);
  await expect(bodies(page)).toHaveCount(literal.length + 1);
  const shown = await bodies(page).allInnerTexts();
  expect(shown.slice(0, -1).map((text) => text.trimEnd())).toEqual(literal);

  await messages(page).last().hover();
  await button(messages(page).last(), "More").click();
  await button(page, "Show the exact text").click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe(formatted);
  // The dialog's edge, where its scrollbar would be, is not outside it.
  await page.getByRole("dialog").dispatchEvent(
    "mousedown",
    await page.getByRole("dialog").evaluate((element) => {
      const { right, top } = element.getBoundingClientRect();
      return { clientX: right - 5, clientY: top + 30 };
    }),
  );
  await button(page, "Copy the text").click();
  await expect(page.getByText("Copied the text")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(formatted);
  await page.mouse.click(5, 5);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("a prompt to write a file shows its path and then its content or diff, with the buttons in sight", async ({ machine, ann, page }) => {
  const device = await Device.enrol(machine, "laptop", "/code/payments");
  machine.run("dispatch", "new", "--board", ann.board, "--device", "laptop", "--harness", "codex", "--project", "payments", "Go");
  await page.setViewportSize(WIDTHS.phone);
  await machine.open(page, "needs-you");
  let number = 0;
  const ask = (action: string): Promise<void> => device.report("waiting", { permission: { number: ++number, action, remote: true } });
  const request = page.getByRole("group", { name: "What it asks for" });

  await ask(`Write ${JSON.stringify({ content: FILE, file_path: "/code/payments/settings.ts" })}`);
  await expect(page.getByRole("heading", { name: "asks to write a file" })).toBeVisible();
  await expect(request.getByText("/code/payments/settings.ts")).toBeInViewport({ ratio: 1 });
  expect(await request.locator("pre").textContent()).toBe(FILE);
  await expect(button(page, "Allow once")).toBeInViewport({ ratio: 1 });

  await ask(
    `Edit ${JSON.stringify({ file_path: "/a.rs", new_string: "fn a() {\n  two\u202e\n}", old_string: "fn a() {\n  one\n}", replace_all: true })}`,
  );
  await expect(request).toContainText("replace_all: true");
  expect(await request.locator("pre").textContent()).toBe(" fn a() {\n-  one\n+  two\\u{202e}\n }\n");

  await ask(
    `Edit ${JSON.stringify([
      { diff: "@@ -1 +1 @@\n-a\n+b", kind: { type: "update" }, path: "/b.rs" },
      { diff: "gone", kind: { type: "delete" }, path: "/c.rs" },
    ])}`,
  );
  await expect(request).toHaveText(/\/b\.rs.*update.*-a\s\+b.*\/c\.rs.*delete/s);

  const write = 'Write {"content":"$(make clean)","file_path":"/d.md"}';
  for (const command of [`Bash ${write}`, 'Bash {"file_path":"/d.md"}']) {
    await ask(command);
    await expect(request).toHaveText(command);
    await expect(page.getByRole("heading", { name: "asks to run this" })).toBeVisible();
  }
  await ask(write);
  await expect(request.locator("pre")).toHaveText("$(make clean)");
  await expect(page.getByRole("heading", { name: "asks to write a file" })).toBeVisible();

  const twice = 'Write {"content":"hidden","content":"shown"}';
  await ask(twice);
  await expect(request).toHaveText(twice);
});

test("a card shows the worst of its links", async ({ machine, ann, page }) => {
  const task = await ann.report("Retry", "Done");
  const report = async (number: number, outcome: Omit<components["schemas"]["EvidenceReport"], "url">): Promise<void> => {
    const url = `https://example.com/${number}`;
    await ann.step(task, { action: "link", url });
    dataOf(
      await machine.person.POST("/v1/boards/{board}/tasks/{task}/evidence", {
        params: { path: { board: "general", task } },
        body: { url, ...outcome },
      }),
    );
  };
  const pipeline = (number: number, state: "passed" | "failed"): Promise<void> =>
    report(number, { observed: { kind: "pipeline", pipeline: { id: "1", state, commit: "abcd" } } });
  await pipeline(1, "failed");
  await pipeline(2, "passed");
  await page.clock.install();
  await machine.open(page, "boards/general/tasks");
  const tag = page.getByRole("link", { name: "Retry" }).locator(".tag");
  await expect(tag).toHaveText("Pipeline failed");
  await pipeline(1, "passed");
  await expect(tag).toHaveText("Pipeline passed");
  await report(1, { problem: "example.com answered 503." });
  await page.clock.fastForward(15_000);
  await expect(tag).toHaveText("Cannot be checked");

  await tag.click();
  await expect(page.getByRole("list", { name: "History" })).toContainText("Checked https://example.com/2: pipeline passed");
  await expect(page.getByText("alex saw")).toHaveCount(0);
});

test("long names, paths and reports fit every screen at 390, 900 and 1280 pixels", async ({ machine, page }) => {
  const thread = await setUntidyScene(machine);
  await machine.open(page, `boards/${LONG_BOARD}`);
  for (const [name, show] of untidyScreens(machine, thread)) {
    await show(page);
    for (const width of [390, 900, 1280]) {
      await page.setViewportSize({ width, height: 860 });
      expect.soft(await page.evaluate(misfits), `${name} at ${width}`).toEqual([]);
    }
  }
});

test("on a phone, a long name does not hide the message that is to be retracted", async ({ machine, ann, page }) => {
  const agent = await machine.agent("claude_code_payments_reliability_workers");
  await agent.say("The wrong one");
  await page.setViewportSize(WIDTHS.phone);
  await machine.open(page, `boards/${ann.board}`);
  await messages(page).hover();
  await button(messages(page), "More").click();
  await button(page, "Retract…").click();
  const textRight = await page
    .getByRole("dialog")
    .getByText("The wrong one")
    .evaluate((element) => {
      const range = document.createRange();
      range.selectNodeContents(element);
      return range.getBoundingClientRect().right;
    });
  expect(textRight).toBeLessThan(WIDTHS.phone.width / 2);
});

test("a task's criteria offer their exact text", async ({ machine, ann, page }) => {
  await ann.report("Stamp it", "Done", ["echo `date` works", "Tests pass"]);
  await machine.open(page, "needs-you");
  await button(page, "Exact text").click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe("echo `date` works\nTests pass");
});

test("what is marked as a mention is what the server takes for one, and a name is completed amid Chinese", async ({ machine, ann, page }) => {
  const cases = JSON.parse(readFileSync(new URL("../../src/model/mentions.json", import.meta.url), "utf8")) as [string, string[]][];
  for (const [text] of cases) await ann.say(text);
  await machine.open(page);
  await expect(bodies(page)).toHaveCount(cases.length);
  for (const [index, [text, names]] of cases.entries()) {
    const marked = await bodies(page).nth(index).locator("[class*=ention]").allTextContents();
    const markedNames = marked.map((mention) => mention.normalize("NFKC").slice(1).toLowerCase());
    expect(markedNames, text).toEqual(names);
  }
  const box = page.getByLabel("Message general");
  await box.fill("麻烦＠an");
  await box.press("Tab");
  await expect(box).toHaveValue("麻烦＠ann ");
});
