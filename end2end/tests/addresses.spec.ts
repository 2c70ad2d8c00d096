import type { Page, Route } from "@playwright/test";
import { card, expectSelected, grid, jobType, press, save } from "../support/grid";
import { answer, button, expect, link, open, openAs, openTab, signIn, test, textbox } from "../support/test";
import { script } from "../support/workflows";

const PAIR = { name: "w", steps: [script("a", "A1"), script("b", "B1", "echo b", { retries: 2 })] };
const shownTab = (page: Page) => page.getByRole("tab", { selected: true });

/** Expects the address, with its parameters in any order, and loads it anew. The server's own HTML must hold these parts of the view. */
async function revisit(page: Page, address: string, ...parts: (string | RegExp)[]): Promise<void> {
  const pieces = (url: string) => url.split(/[?&]/).toSorted();
  await expect.poll(() => pieces(page.url().replace(new URL(page.url()).origin, ""))).toEqual(pieces(address));
  const [, body] = (await (await page.request.get(address)).text()).split("<body");
  for (const part of parts) expect(body).toMatch(part);
  await open(page, address);
}

test("the designer's step, tab, pane and dialogs outlast a reload", async ({ page, server }) => {
  await server.publish(PAIR);
  await openAs(page, "admin", "/workflows/w");
  for (const tab of ["Schedule", "Triggers", "Variables"]) {
    await openTab(page, tab);
    await revisit(page, `/workflows/w?tab=${tab.toLowerCase()}`, new RegExp(`aria-selected="true"[^>]*>${tab}`));
    await expect(shownTab(page)).toHaveText(tab);
  }
  await card(page, "b").click();
  await openTab(page, "When and retries");
  await button(page, "YAML").click();
  await revisit(page, "/workflows/w?step=b&tab=when&yaml=open", "Retry delay", "Workflow as YAML");
  await expectSelected(page, "b");
  await expect(textbox(page, "Retries")).toHaveValue("2");
  await expect(page.locator(".yaml-sheet .selected").first()).toHaveText("  - id: b");
  await button(page, "Close YAML").click();
  await button(page, "Close").click();

  await button(page, "Test").click();
  await revisit(page, "/workflows/w?test=open", "Run test");
  await answer(page, "Cancel");
  await button(page, "Experts").click();
  await revisit(page, "/workflows/w?experts=open", "<dialog");
  await answer(page, "Done");
  await grid(page).press("?");
  await revisit(page, "/workflows/w?shortcuts=open", "Keyboard shortcuts");
  await answer(page, "Close");
  await expect(page).toHaveURL("/workflows/w");

  await open(page, "/workflows/w?step=gone&tab=none&yaml=1");
  await expect(page).toHaveURL("/workflows/w");
});

test("a link to a view outlasts signing in", async ({ page, server }) => {
  await server.create(PAIR);
  await open(page, "/workflows/w?step=b&tab=when");
  await signIn(page, "author");
  await expect(textbox(page, "Retries")).toHaveValue("2");
});

test("every job type's form comes from the server, and comes to life", async ({ page, server }) => {
  const { items } = await server.api<{ items: { type: string }[] }>("GET", "/job-types");
  const steps = items.map(({ type }, row) => ({ id: type, type, cell: `A${row + 1}` }));
  await server.create({ name: "w", steps });
  await openAs(page, "admin", "/account");
  for (const { id } of steps) {
    await open(page, `/workflows/w?step=${id}`);
    await expect(textbox(page, "Step ID")).toHaveValue(id);
    await expect(card(page, id)).toBeInViewport();
  }
  await expect(page.getByText("Unsaved changes")).toBeHidden();
});

test("the address follows an unsaved step, a save and a held key", async ({ page }) => {
  page.on("dialog", (leaving) => void leaving.accept());
  await openAs(page, "author", "/new");
  await jobType(page, "SQL").click();
  await jobType(page, "Alert").click();
  await openTab(page, "Variables");
  await revisit(page, "/new?step=alert&tab=variables");
  await expectSelected(page, "alert");
  await expect(shownTab(page)).toHaveText("Variables");
  await textbox(page, "Workflow name").fill("w");
  await save(page);
  await revisit(page, "/workflows/w?step=alert&tab=variables", "Parameters");

  const changes = await page.evaluateHandle(() => {
    const [made, replace] = [{ count: 0, since: Date.now() }, history.replaceState.bind(history)];
    history.replaceState = (...given) => ((made.count += 1), replace(...given));
    return made;
  });
  await grid(page).focus();
  for (let round = 0; round < 40; round++) await press(page, "End", "Home");
  await expect(page).toHaveURL("/workflows/w?step=sql");
  // Safari allows 100 changes in 10 seconds.
  expect(await changes.evaluate(({ count, since }) => count - (Date.now() - since) / 150)).toBeLessThan(35);
});

test("the step picked in a review, a version or production outlasts a reload", async ({ page, server }) => {
  await server.publish(PAIR);
  await server.api("PUT", "/workflows/w", { definition: { name: "w", steps: [script("a", "A1")] } });
  await openAs(page, "admin", "/account");
  for (const path of ["/workflows/w/review", "/workflows/w/versions/1", "/workflows/w/production"]) {
    await open(page, path);
    await card(page, "b").click();
    await revisit(page, `${path}?step=b`, 'aria-pressed="true"');
    await expectSelected(page, "b");
    await button(page, "Close").click();
    await expect(page).toHaveURL(path);
  }
});

test("no dialog or menu outlasts the page that it was opened on", async ({ page, server }) => {
  await server.api("PUT", "/secrets/KEY", { value: "long enough" });
  await openAs(page, "admin", "/admin/users");
  const cover = page.locator("dialog, .menu");
  for (const opener of [
    () => button(page, "Delete").click(),
    () => page.keyboard.press("Control+k"),
    () => button(page, "Account menu").click(),
  ]) {
    await link(page, "Secrets").click();
    await expect(page).toHaveURL("/admin/secrets");
    await opener();
    await expect(cover).toBeVisible();
    await page.goBack();
    await expect(button(page, "Add user")).toBeVisible();
    await expect(cover).toHaveCount(0);
  }
});

test("an edit made while the next page loads is asked about", async ({ page, server }) => {
  await server.create(PAIR);
  await openAs(page, "author", "/workflows/w");
  const asked = new Promise<Route>((hold) => void page.route("/api/overview", hold, { times: 1 }));
  await link(page, "Home").click();
  const overview = await asked;
  await jobType(page, "SQL").click();
  await overview.continue();
  await answer(page, "Save");
  await expect(page).toHaveURL("/");
  expect((await server.draft("w")).steps.map((step) => step.id)).toEqual(["a", "b", "sql"]);
});
