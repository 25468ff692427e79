import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

/** Starts Chromium for one test file. Gives a function that opens a page in a context of its own, signed in. */
export function useBrowser(token) {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  });
  afterAll(() => browser.close());
  return async (url, options?) => {
    const httpCredentials = { username: "operator", password: token };
    const context = await browser.newContext({ httpCredentials, ignoreHTTPSErrors: true, ...options });
    onTestFinished(() => context.close());
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** Checks that the page does not scroll sideways. Set SCREENSHOTS to a folder to keep what the browser saw. */
export async function look(page, name) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
  expect(await page.locator("main").evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}
