import { type Locator, type Page, expect } from "@playwright/test";
import { readDiff } from "../src/code/diff";
import { button, decide, region, test as base } from "./machine";
import { OWN, Repository } from "./repository";

const MENU = 'const first = "soup";\n// 2\n// 3\n// 4\nconst last = "cake";\n';

const test = base.extend<{ repository: Repository }>({
  /** ann has a worktree of it, and has claimed T-1. */
  repository: async ({ machine, ann, page }, use) => {
    const repository = new Repository(machine, { "menu.js": MENU, "old name.txt": "1\n2\n3\n", "gone.txt": "x\n" }, ann.board);
    repository.addWorktree("ann");
    repository.begin("ann", "Change the menu");
    await page.clock.install();
    await use(repository);
  },
});

const CHANGES = "boards/general/tasks/T-1/changes";

function file(page: Page, path: string): Locator {
  return page.getByRole("listitem", { name: path, exact: true });
}

async function comment(within: Locator, line: string, text: string): Promise<void> {
  await button(within, `Comment on ${line}`).click();
  await expect(within.locator("textarea:focus")).toHaveValue("");
  await within.page().keyboard.insertText(text);
}

test("an untidy diff is shown by file and as text, and its comments go back as one rejection", async ({ machine, repository, page }) => {
  repository.commit("ann", {
    "menu.js": MENU.replace('"soup"', "`stew`"),
    "old name.txt": null,
    "new b/name.txt": "1\n2\n3\n",
    "gone.txt": null,
    'café "b".html': "<img src=x onerror=alert(1)>\r\n++ b/other\r\n\u202eevil",
    "photo.png": Buffer.from([0x89, 0, 1]),
    "wide.js": `${"x".repeat(5000)}END\n`,
  });
  repository.write("ann", { "stray.txt": "" });
  repository.report("ann", "T-1");
  await machine.open(page, "needs-you");
  await expect(page.getByRole("list", { name: "Code" })).toContainText(/on ann, from main.*merged cleanly.*uncommitted changes to 1 path/);
  await page.getByRole("link", { name: "Review the changes" }).click();

  const [menu, html] = [file(page, "menu.js"), file(page, 'café "b".html')];
  await expect(menu.locator(".FileDiff_string")).toHaveText(['"soup"', "`stew`"]);
  await expect(html.locator(".FileDiff_text")).toHaveText(["<img src=x onerror=alert(1)>\\r", "++ b/other\\r", "\\u{202e}evil"]);
  await expect(region(page, "The changes").locator("img")).toHaveCount(0);
  await expect(file(page, "new b/name.txt")).toHaveText("old name.txt → new b/name.txtRenamed");
  await expect(file(page, "photo.png")).toContainText("Binary");
  await expect(file(page, "gone.txt")).toHaveText("gone.txtDeleted+0 −1");
  await expect(file(page, "wide.js")).not.toContainText("END");
  await button(page, "Show all 5,003 characters").click();
  await expect(file(page, "wide.js")).toContainText("END");

  await comment(menu, "removed line 1", "Keep the soup.");
  await comment(html, "line 1", "é".repeat(9000));
  await comment(menu, "line 2", " ");
  machine.run("task", "note", "T-1", "Meanwhile", "--as", "ann");
  await page.reload();
  await button(page, "Reject with 2 comments…").click();
  await expect(region(page, "Your verdict").getByRole("alert")).toContainText("A rejection holds 16 KiB");
  await expect(button(page, "Send back")).toBeDisabled();
  await html.getByRole("textbox").fill("No markup,\nplease.");
  await page.getByLabel("Anything to add?").fill("Nearly.");
  await decide(page, button(page, "Send back"));
  await expect(page.getByText("Sent back to ann")).toBeVisible();
  const { log } = machine.run("task", "show", "T-1") as { log: { action: string; text: string }[] };
  expect(log.filter(({ action }) => action === "reject").map(({ text }) => text.split("\n\n"))).toEqual([
    [
      "Nearly.",
      'café "b".html:1\n```\n<img src=x onerror=alert(1)>\n```\nNo markup,\nplease.',
      'menu.js:1 (removed)\n```\nconst first = "soup";\n```\nKeep the soup.',
    ],
  ]);
  repository.report("ann", "T-1", "As it was.");
  await expect(button(page, "Reject…")).toBeVisible();
});

test("a newer commit takes neither the reader's place nor their comments", async ({ machine, repository, page }) => {
  repository.commit("ann", { "menu.js": MENU.replace("soup", "stew") });
  repository.report("ann", "T-1");
  await machine.open(page, CHANGES);
  await comment(file(page, "menu.js"), "line 1", "Too heavy.");
  await button(page, "Accept and merge").click();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
  repository.commit("ann", { "menu.js": MENU.replace("soup", "poison") });
  repository.report("ann", "T-1");
  await page.clock.resume();

  await expect(page.getByText("has had a report of another commit since you read it")).toBeVisible();
  await expect(page.getByText("Another commit has been reported")).toBeVisible();
  await expect(file(page, "menu.js")).toContainText("stew");
  await expect(region(page, "Your verdict")).toHaveCount(0);
  await button(page, "Show it").click();
  await expect(file(page, "menu.js")).toContainText("poison");
  await expect(file(page, "menu.js").getByRole("textbox")).toHaveCount(0);
  await expect(region(page, "Your verdict")).toContainText("Not sent: 1 comment on an earlier commit.");
  expect((await machine.task("T-1")).merge_request).toBeNull();
});

test("the daemon's merge is followed through a problem and a conflict to the base, and the task is reopened", async ({
  machine,
  repository,
  page,
}) => {
  repository.recordWorktree("ann");
  repository.commit("ann", { "menu.js": MENU.replace("soup", "stew") });
  repository.commit(OWN, { "menu.js": MENU.replace("soup", "salad") });
  repository.write(OWN, { "aboard.yaml": "worktrees:\n  check: make test\n" });
  repository.report("ann", "T-1");
  await machine.open(page, CHANGES);
  await expect(page.getByRole("list", { name: "Code" })).toContainText("it conflicted with main in menu.js");
  await decide(page, button(page, "Accept and merge"));
  await expect(page.getByRole("status", { name: "The merge" })).toContainText(/stopped on your machine.*make test/s);

  repository.write(OWN, { "aboard.yaml": null });
  await decide(page, button(page, "Accept and merge"));
  await expect(region(page, "The changes")).toContainText(/Sent back to ann.*conflicts with main in: menu.js/s);

  repository.git("ann", "merge", "--strategy=ours", "main");
  repository.report("ann", "T-1");
  await button(page, "Show it").click();
  await page.getByLabel("Squash").check();
  await decide(page, button(page, "Accept and merge"));
  await expect(page.getByRole("list", { name: "Code" })).toContainText("Merged into main");
  await expect(page.getByRole("list", { name: "Code" })).toContainText(repository.git(OWN, "rev-parse", "--short=8", "main"));
  expect(repository.git(OWN, "show", "main:menu.js")).toContain("stew");
  expect(repository.git(OWN, "log", "--merges", "--oneline")).toBe("");

  await page.getByRole("link", { name: "Back to T-1" }).click();
  await button(page, "Reopen…").click();
  await page.getByLabel("What is still to do?").fill("The cake.");
  await button(page, "Reopen it").click();
  await expect(region(page, "Facts")).toContainText("Ready");
  await expect(page.getByRole("list", { name: "History" })).toContainText(/asked for it to be merged.*alex reopened it.*The cake\./);
});

test("with no diff and no machine, the page says so and gives the commands", async ({ machine, repository, page }) => {
  repository.commit("ann", { "menu.js": "" });
  repository.report("ann", "T-1");
  const code = (await machine.task("T-1")).code;
  const bob = await machine.agent("bob");
  await bob.step(await bob.report("Another menu", "Done"), { action: "done", text: "Done", code });
  await machine.open(page, "boards/general/tasks/T-2/changes");
  await expect(region(page, "The changes")).toContainText(
    /T-1 also changes menu.js.*not on this server.*aboard task diff T-2 --board general/,
  );

  await decide(page, button(page, "Accept and merge"));
  const status = page.getByRole("status", { name: "The merge" });
  await expect(status).toContainText("Waiting for your machine");
  await expect(button(page, "Accept and merge")).toHaveCount(0);
  await page.clock.fastForward("10:30");
  await expect(status).toContainText(/No machine started the merge.*aboard task accept T-2 --merge --board general/);
  expect(await machine.task("T-2")).toMatchObject({ state: "reported" });
});

test("a diff over 1 MiB says that it is cut, and is drawn a little at a time", async ({ machine, repository, page }) => {
  const source = (lines: number): string => Array.from({ length: lines }, (_, at) => `let value${at} = read("${at}"); // Why\n`).join("");
  const parts = Array.from({ length: 150 }, (_, at) => [`a/part${at}.rs`, source(60)] as const);
  repository.commit("ann", { ...Object.fromEntries(parts), "z/huge.rs": source(30_000) });
  repository.report("ann", "T-1");
  await machine.open(page, CHANGES);
  await expect(page.getByText("This diff is cut at 1 MiB")).toBeVisible();
  await expect(button(page, "Show more: 51 files left")).toBeVisible();
  expect(await page.locator(".FileDiff_line").count()).toBeLessThanOrEqual(1200);

  await page.getByLabel("Find a file").fill(" HUGE");
  const huge = file(page, "z/huge.rs");
  await huge.getByRole("heading").click();
  await expect(huge.locator(".FileDiff_line")).toHaveCount(399);
  await huge.getByText(/Show more/).click();
  await huge.getByLabel("Comment on line 699", { exact: true }).focus();
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByLabel("Your comment on z/huge.rs:700")).toBeFocused();
  await expect(huge.locator(".FileDiff_keyword")).toHaveCount(799);
});

test("what a mask hides is named", async ({ machine, repository, page }) => {
  // Made here, so that the repository holds nothing that a scanner would take for a credential.
  const unclosedKey = `${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}\n${"0A1B2C3D4E5F6789".repeat(4)}\n`;
  repository.commit("ann", { "a.pem": unclosedKey });
  repository.commit("ann", { "menu.js": "poison\n" });
  repository.report("ann", "T-1");
  await machine.open(page, CHANGES);
  await expect(region(page, "The changes")).toContainText(/is shown as \[masked\].*aboard task diff T-1/);
  await expect(region(page, "The changes")).not.toContainText("0A1B2C3D");
  await expect(region(page, "The changes")).toContainText("poison");
});

base("no line of a malformed diff is lost", () => {
  const files = readDiff("Before\ndiff --git a/x b/x\nOdd\n@@ -1,3 +1,3 @@\n-a\n+b\nStray\n--- a/y\n");
  expect(files.flatMap(({ path, lines }) => lines.map(({ kind, text }) => `${path} ${kind} ${text}`))).toEqual([
    "(no file) note Before",
    "x note Odd",
    "x hunk @@ -1,3 +1,3 @@",
    "x removed a",
    "x added b",
    "x note Stray",
    "x removed -- a/y",
    "x note Lines missing from this part, which was cut or masked: 2",
  ]);
});
