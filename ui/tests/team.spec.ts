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
