import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { misfits } from "./geometry";
import { type Machine, test } from "./machine";
import { reviewScreens, setReviewScene } from "./review";
import { type Screen, THEMES, WIDTHS, screens, setScene } from "./scene";
import { setUntidyScene, untidyScreens } from "./untidy";

/** Each sets its scene on the board `payments`, and gives the screens that show it. */
const SCENES: Record<string, (machine: Machine) => Promise<Screen[]>> = {
  "a morning": async (machine) => screens(machine, await setScene(machine)),
  "reviews and stalls": (machine) => setReviewScene(machine).then(() => reviewScreens(machine)),
};

for (const [width, colorScheme] of [
  ["wide", "light"],
  ["phone", "dark"],
] as const) {
  for (const [scene, set] of Object.entries(SCENES)) {
    test(`every screen passes axe and fits: ${scene}, ${width}, ${colorScheme}`, async ({ machine, page }) => {
      await page.setViewportSize(WIDTHS[width]);
      await page.emulateMedia({ colorScheme });
      const all = await set(machine);
      await machine.open(page, "boards/payments");
      for (const [name, show] of all) {
        await show(page);
        // Without the legacy mode, axe opens a second page for each screen.
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
        expect
          .soft(
            violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`)),
            name,
          )
          .toEqual([]);
        expect.soft(await page.evaluate(misfits), name).toEqual([]);
      }
    });
  }
}

for (const [width, viewport] of Object.entries(WIDTHS)) {
  for (const colorScheme of THEMES) {
    test.describe(() => {
      test.use({ viewport, colorScheme, deviceScaleFactor: 1.5 });
      for (const [scene, set] of Object.entries(SCENES)) {
        test(`pictures: ${scene}, ${width}, ${colorScheme}`, { tag: "@pictures" }, async ({ machine, page }) => {
          const all = await set(machine);
          await machine.open(page, "boards/payments");
          for (const [name, show] of all) {
            await show(page);
            await page.mouse.move(0, 0);
            await page.screenshot({ path: `pictures/${name}-${width}-${colorScheme}.png` });
          }
        });
      }
    });
  }
}

test("pictures: untidy input", { tag: "@pictures" }, async ({ machine, page }) => {
  const all = untidyScreens(machine, await setUntidyScene(machine));
  await machine.open(page, "needs-you");
  for (const [name, show] of all) {
    await show(page);
    for (const [width, viewport] of Object.entries(WIDTHS)) {
      await page.setViewportSize(viewport);
      await page.screenshot({ path: `pictures/untidy-${name}-${width}.png` });
    }
  }
});
