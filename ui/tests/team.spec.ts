import { type Page, test as base, expect } from "@playwright/test";
import { bodies, button, region } from "./machine";
import { Team } from "./team";

const test = base.extend<{ team: Team; colleague: Page }>({
  team: async ({ context }, use) => {
    const team = new Team();
    await team.start();
    await use(team);
    await context.close();
    await team.stop();
  },
  /** Another person's browser. */
  colleague: async ({ browser }, use) => {
    const context = await browser.newContext();
    await use(await context.newPage());
    await context.close();
  },
});

// The commands check the certificate against the scratch authority. A browser cannot be given one for a single run.
test.use({ ignoreHTTPSErrors: true });

function linkIn(json: string): string {
  return (JSON.parse(json) as { url: string }).url;
}

test("over HTTPS a colleague goes from an invite to the conversation, is renamed, and is removed at once", async ({
  team,
  page,
  colleague,
}) => {
  team.shell("alex", "aboard board new general");
  await page.goto(linkIn(team.shell("alex", "aboard open --json")));
  await button(page, "Invite").click();
  await button(page, "Make an invite").click();
  const invite = await page.getByText("/invite/aboard_invite_").innerText();
  await button(page, "Close").click();

  await colleague.goto(invite.slice(0, -5));
  await expect(colleague.getByText("This invite is not whole")).toBeVisible();
  await colleague.goto(invite);
  await expect(colleague.getByRole("heading", { level: 2 })).toHaveText(["1. Install aboard", "2. Join this server", "3. Sign in"]);
  const connect = await colleague.getByText("aboard connect").innerText();
  expect(connect).toBe(`aboard connect '${invite}'`);
  team.shell("ubuntu", connect);
  await colleague.goto(linkIn(team.shell("ubuntu", `${await colleague.getByText("aboard open").innerText()} --json`)));
  await colleague.getByLabel("Message general").fill("@alex hello");
  await colleague.keyboard.press("Enter");
  await expect(bodies(page)).toHaveText(["@alex hello"]);
  expect(await colleague.context().cookies()).toMatchObject([{ name: expect.stringMatching(/^__Host-/), secure: true }]);

  await button(colleague, "ubuntu: settings").click();
  await button(colleague, "Change your handle…").click();
  await colleague.getByRole("textbox", { name: "Handle" }).fill("alex");
  await button(colleague, "Rename").click();
  await expect(colleague.getByText("The handle @alex is taken on this server.")).toBeVisible();
  await colleague.getByRole("textbox", { name: "Handle" }).fill("Sam");
  await button(colleague, "Rename").click();
  await expect(button(colleague, "sam: settings")).toBeVisible();
  await expect(region(page, "Who is here")).toContainText("sam");
  await region(page, "Messages").getByRole("article").hover();
  await page.getByRole("link", { name: "Reply" }).click();
  await region(page, "Thread").getByRole("textbox").fill("Welcome");
  await page.keyboard.press("Enter");
  await expect(bodies(colleague).last()).toHaveText("Welcome");
  await button(page, "Close the thread").click();

  await button(page, "More about sam").click();
  await button(page, "Remove from the board…").click();
  await button(page, "Remove them").click();
  await expect(colleague.getByText("There is nothing at this address")).toBeVisible();
  await button(page, "Invite").click();
  await button(page, "Add sam").click();
  await expect(bodies(colleague)).toHaveCount(2);
});

test("another person's agent is labelled on its task, and its code is neither stored nor merged from here", async ({ team, page }) => {
  team.shell("alex", "aboard board new general");
  await page.goto(linkIn(team.shell("alex", "aboard open --json")));
  await button(page, "Invite").click();
  await button(page, "Make an invite").click();
  const invite = await page.getByText("/invite/aboard_invite_").innerText();
  const git = "/usr/bin/git -c user.name=Sam -c user.email=sam@example.invalid";
  const steps = [
    `aboard connect '${invite}'`,
    "aboard join --board general --name bob",
    `mkdir work && cd work && ${git} init -b main && ${git} commit --allow-empty -m First && ${git} switch -c menu`,
    `echo stew > menu.txt && ${git} add . && ${git} commit -m Stew`,
    "aboard task new Menu --as bob && aboard task claim T-1 --as bob && aboard task link T-1 https://example.com/menu --as bob",
    "aboard handoff write T-1 Half --as bob && aboard task done T-1 Done --as bob",
  ];
  team.shell("sam", `PATH=$PATH:/usr/bin:/bin; { ${steps.join(" && ")}; } 2>&1`);

  await page.goto(`${team.url}/#/boards/general/tasks/T-1`);
  const bob = "bob (another person’s agent)";
  for (const text of [`Madeby ${bob}`, `added by ${bob}`, `Report by ${bob}`, `Written by ${bob}`, `${bob} claimed it`]) {
    await expect(region(page, "The task")).toContainText(text);
  }
  await page.getByRole("link", { name: "Review the changes" }).click();
  await expect(region(page, "The changes")).toContainText(/aboard servers diffs NAME.*aboard task diff T-1.*menu\.txt/);
  await expect(region(page, "Your verdict")).toContainText("aboard task accept T-1 --merge --board general");
  await expect(button(page, "Accept and merge")).toHaveCount(0);

  await page.getByRole("link", { name: "Conversation" }).click();
  await button(page, "More about sam").click();
  await button(page, "Change their rights…").click();
  for (const command of await page
    .getByRole("dialog")
    .getByText(/^aboard /)
    .allInnerTexts())
    team.shell("alex", command);
  await expect(
    region(page, "Who is here")
      .getByRole("listitem")
      .filter({ hasText: /samowner/ }),
  ).toHaveCount(1);
});
