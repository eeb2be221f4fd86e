import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { test } from "./machine";

test("a link signs one browser in, once, and signing out ends that", async ({ machine, page }) => {
  const signInUrl = machine.signInUrl();
  await page.goto(signInUrl);
  await expect(page.getByText("You have no board yet")).toBeVisible();
  expect(page.url()).not.toContain("code=");

  await page.getByRole("button", { name: "alex: settings" }).click();
  await page.getByRole("button", { name: "Sign out of this browser" }).click();
  await expect(page.getByLabel("Access key")).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);
  await page.goto(signInUrl);
  await expect(page.getByRole("alert")).toContainText("That link has been used");
});

test("a pasted key signs in, is not kept, and its revocation signs out", async ({ machine, page }) => {
  const key = machine.newKey("laptop");
  await page.goto(machine.url);
  const paste = async (text: string): Promise<void> => {
    await page.getByLabel("Access key").fill(text);
    await page.keyboard.press("Enter");
  };
  await paste(`${key}0`);
  await expect(page.getByRole("alert")).toContainText("That key does not work here");
  await paste(` "${key}" `);

  await page.getByRole("button", { name: "Make a board" }).click();
  await page.getByRole("button", { name: "Make the board" }).click();
  await expect(page.getByRole("heading", { name: "Bring your first agent" })).toBeVisible();
  machine.run("join", await page.getByText("Join Aboard board general").innerText(), "--name", "ann");
  await expect(page.getByRole("region", { name: "Who is here" })).toContainText("ann");
  expect(JSON.stringify(await page.context().storageState())).not.toContain(key);

  machine.run("keys", "revoke", "laptop");
  await expect(page.getByText("This browser’s session has ended")).toBeVisible();
});

test("a server on another port is sent the cookie, and can do nothing with it", async ({ machine, page }) => {
  await machine.open(page, "");
  let cookie = "";
  const other = createServer((request, response) => response.end(`<p>${(cookie = request.headers.cookie ?? "").length}`));
  await new Promise<void>((listening) => other.listen(0, "127.0.0.1", listening));
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);
  other.close().closeAllConnections();

  expect(cookie).toContain("aboard");
  expect(await page.evaluate(() => [document.cookie, localStorage.length])).toEqual(["", 0]);
  expect((await fetch(`${machine.url}/v1/me`, { headers: { cookie } })).status).toBe(401);
  await page.evaluate(
    (url) => fetch(`${url}/v1/boards`, { method: "POST", mode: "no-cors", credentials: "include", body: '{"name":"theirs"}' }),
    machine.url,
  );
  expect(machine.run("boards")).toEqual({ boards: [] });
});

test("the script is served compressed, in under 150 KB", async ({ machine, page }) => {
  const [response] = await Promise.all([page.waitForResponse("**/app.js"), page.goto(machine.url)]);
  expect(response.headers()["content-encoding"]).toBe("gzip");
  expect(Number(response.headers()["content-length"])).toBeLessThan(150_000);
});
