import { expect } from "@playwright/test";
import { Device } from "./device";
import { button, region, test } from "./machine";
import { WIDTHS } from "./scene";

test("a task is edited, and shows what it waits for and what needs it", async ({ machine, ann, page }) => {
  machine.run("task", "new", "Write the schema");
  machine.run("task", "new", "Write the querys", "--goal", "As they are");
  await ann.step("T-1", { action: "claim" });
  await machine.open(page, "boards/general/tasks/T-2");
  await button(page, "Edit…").click();
  await page.getByLabel("Title").fill("Write the queries");
  await page.getByLabel("Accepted when").fill("- [ ] They use the index\n\n- Tests pass");
  await page.getByLabel("Waits for").fill("T-99999999999");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText(
    "“T-99999999999” is not a task’s number. Write them like this: T-1, T-2.",
  );
  machine.run("task", "edit", "T-2", "--goal", "Changed meanwhile");
  await page.getByLabel("Waits for").fill("t1,");
  await button(page, "Save").click();

  const waitsFor = page.getByRole("list", { name: "Waits for" });
  await expect(waitsFor).toHaveText("T-1 Write the schema Active");
  expect(await machine.task("T-2")).toMatchObject({ goal: "Changed meanwhile", acceptance: ["They use the index", "Tests pass"] });
  await waitsFor.getByRole("link").click();
  await expect(page.getByRole("list", { name: "Needed by" })).toHaveText("T-2 Write the queries Blocked");

  await button(page, "Add a link…").click();
  await page.getByLabel("Address").fill(" https://example.com/runbook ");
  await page.keyboard.press("Enter");
  await button(page, "Remove the link to example.com/runbook").click();
  await button(page, "Remove it").click();
  await expect(page.getByRole("list", { name: "History" })).toContainText(/added a link.*removed a link/);
});

test("no single key takes a task off its owner", async ({ machine, ann, page }) => {
  await machine.agent("bob");
  machine.run("task", "new", "Write the schema");
  await ann.step("T-1", { action: "claim" });
  await machine.open(page, "boards/general/tasks/T-1");
  await button(page, "Assign…").focus();
  for (const key of ["ArrowDown", "Enter", "Tab", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await expect(page.getByText("ann has claimed it, and will be told to stop.")).toBeVisible();
  await page.getByRole("checkbox", { name: "bob" }).check();
  expect(await machine.task("T-1")).toMatchObject({ state: "active", owner: "ann" });
  await button(page, "Take it off ann").click();
  await expect(page.getByText("Assigned T-1 to bob")).toBeVisible();
  expect(await machine.task("T-1")).toMatchObject({ state: "open", owner: null, assignees: ["bob"] });
});

test("tasks are searched and filtered, the last accepted comes first, and the way back keeps the place", async ({ machine, ann, page }) => {
  const bob = await machine.agent("bob");
  await bob.report("The oldest", "Done");
  for (let number = 2; number <= 33; number++) {
    const task = await ann.report(`Part ${number}`, "Done");
    await machine.person.POST("/v1/boards/{board}/tasks/{task}/steps", {
      params: { path: { board: "general", task } },
      body: { action: "accept" },
    });
  }
  await machine.open(page, "boards/general/tasks");
  const accepted = region(page, "Accepted").getByRole("link");
  await expect(accepted).toHaveCount(30);
  machine.run("task", "accept", "T-1");
  await expect(accepted.first()).toContainText("The oldest");
  await button(page, "Show more").click();
  await expect(accepted).toHaveCount(33);

  await accepted.last().click();
  await page.getByRole("link", { name: "All tasks" }).click();
  await expect(accepted.nth(32)).toBeInViewport();
  await page.reload();
  await expect(accepted.nth(32)).toBeInViewport();

  await page.getByLabel("Search the tasks").fill("PART 17");
  await page.keyboard.press("Enter");
  await expect(accepted).toHaveText([/Part 17/]);
  await page.getByLabel("Whose tasks").selectOption("bob");
  await expect(page.getByText("No task fits this search")).toBeVisible();
  await page.getByLabel("Search the tasks").fill("");
  await expect(accepted).toHaveText([/The oldest/]);
});

test("on a phone what is to accept comes first, and a card goes stale with the clock", async ({ machine, ann, page }) => {
  for (let number = 1; number <= 12; number++)
    await machine.person.POST("/v1/boards/{board}/tasks", { params: { path: { board: "general" } }, body: { title: "A part" } });
  await ann.report("Waiting for you", "Done");
  await page.setViewportSize(WIDTHS.phone);
  await page.clock.install();
  await machine.open(page, "boards/general/tasks");
  await expect(page.getByRole("link", { name: "Waiting for you" })).toBeInViewport({ ratio: 1 });

  machine.run("board", "tasks", "--stale-after", "3s");
  await ann.step("T-1", { action: "claim" });
  await expect(region(page, "Active").getByRole("link")).toHaveCount(1);
  await expect.poll(async () => (await machine.task("T-1")).stale).not.toBeNull();
  await page.clock.fastForward(15_000);
  await expect(region(page, "Active")).toContainText("Stale");
});

test("a board's charter, locks, grants and archiving need no terminal, nor does approving a task", async ({ machine, ann, page }) => {
  await Device.enrol(machine, "laptop", "/code/payments");
  machine.run("auto", "on", "--device", "laptop", "--harness", "codex", "--project", "payments");
  machine.run("task", "new", "Proposed by an agent", "--as", "ann");
  machine.run("lock", "src/db", "--as", "ann");
  machine.run("grant", "add", "ann", "accept");
  await machine.open(page);
  const press = async (...names: string[]): Promise<void> => {
    for (const name of names) await button(page, name).click();
  };
  const roster = region(page, "Who is here");
  await expect(roster).toContainText(/ann holds src\/db.*ann may accept tasks, on the whole board/);
  await press("Release…", "Release it", "Revoke…", "Revoke it");
  await expect(roster).not.toContainText(/Locks|Grants/);

  await press("Board settings", "Edit the title and charter…");
  await page.getByLabel("Charter").fill("Run the tests first.");
  await press("Save");
  await expect(roster).toContainText("Run the tests first.");

  await page.goto(`${machine.url}/#/boards/${ann.board}/tasks/T-1`);
  await press("Approve for your devices…", "Approve it");
  await expect.poll(async () => (await machine.task("T-1")).approved_for).toEqual(["alex"]);

  await press("Board settings", "Archive the board…", "Archive it");
  await expect(page.getByText("This board is archived")).toBeVisible();
  await press("Board settings", "Restore the board");
  await expect(page.getByText("This board is archived")).toBeHidden();
});

test("editing one criterion leaves the others as they were written", async ({ machine, ann, page }) => {
  const untouched = "These hold:\n- One charge\n- One receipt";
  machine.run("task", "new", "Retry", "--accept", "Tests pas", "--accept", untouched);
  await machine.open(page, `boards/${ann.board}/tasks/T-1`);
  await button(page, "Edit…").click();
  await page.getByLabel("Accepted when").fill(`Tests pass\n${untouched}`);
  await button(page, "Save").click();
  await expect(page.getByText("Saved T-1")).toBeVisible();
  expect((await machine.task("T-1")).acceptance).toEqual(["Tests pass", untouched]);
});

test("a link that was removed and added again can be removed again", async ({ machine, ann, page }) => {
  machine.run("task", "new", "Retry");
  await machine.open(page, `boards/${ann.board}/tasks/T-1`);
  for (let round = 0; round < 2; round++) {
    machine.run("task", "link", "T-1", "https://example.com/runbook");
    await button(page, "Remove the link to example.com/runbook").click();
    await button(page, "Remove it").click();
    await expect(page.getByRole("list", { name: "Evidence" })).toHaveCount(0);
  }
});
