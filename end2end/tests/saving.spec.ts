import { expectGrid, jobType, save } from "../support/grid";
import {
  answer,
  button,
  expect,
  hydrated,
  link,
  open,
  openAs,
  pick,
  signIn,
  test,
  textbox,
  toast,
} from "../support/test";
import { designerPath, single } from "../support/workflows";

test("any text can name a workflow, and another name renames it", async ({ page, server }) => {
  const name = "a/b 100% é? </title></script><b>&lt;";
  await openAs(page, "author", "/new");
  await jobType(page, "Alert").click();
  await button(page, "Save").click();
  await expect(toast(page)).toContainText("a name first");
  await expect(textbox(page, "Workflow name")).toBeFocused();
  await page.keyboard.type(name);
  await save(page);
  await expect(page).toHaveURL(designerPath(name));

  await page.reload();
  await hydrated(page);
  await expect(page).toHaveTitle(`${name} · Jobgrid`);
  await pick(page, "Workflow menu", "History");
  await link(page, "Designer").click();
  await expect(textbox(page, "Workflow name")).toHaveValue(name);
  await textbox(page, "Workflow name").fill("%2F");
  await save(page);
  await expect(page).toHaveURL("/workflows/%252F");
  expect((await server.draft("%2F")).steps).toHaveLength(1);
});

test("the second of two saves reports a conflict and keeps its edits, but a run causes none", async ({
  page,
  server,
  context,
  expectedRefusals,
}) => {
  await server.publish(single("w"));
  await openAs(page, "author", "/workflows/w");
  const second = await context.newPage();
  await open(second, "/workflows/w");

  await server.run("w");
  await textbox(page, "Description").fill("first");
  await save(page);
  await textbox(second, "Description").fill("second");
  expectedRefusals.push(409);
  await button(second, "Save").click();
  await expect(second.getByRole("alert")).toContainText("author saved this workflow after you opened it");
  await expect(textbox(second, "Description")).toHaveValue("second");
  expect((await server.draft("w")).description).toBe("first");

  await button(second, "Save mine over it").click();
  await answer(second, "Overwrite");
  await expect(toast(second)).toHaveText("Saved");
  await textbox(page, "Description").fill("third");
  await button(page, "Save").click();
  await button(page, "Load their version").click();
  await answer(page, "Discard my edits");
  await expect(textbox(page, "Description")).toHaveValue("second");
});

test("going back with edits saves them to their own workflow only", async ({ page, server }) => {
  await Promise.all([server.create(single("A")), server.create(single("B"))]);
  await openAs(page, "author", "/workflows/A");
  await page.locator(".crumb").click();
  await link(page, "B").click();
  await textbox(page, "Description").fill("for B");

  await page.evaluate(() => history.go(-2));
  await answer(page, "Save");
  await expect(textbox(page, "Workflow name")).toHaveValue("A");
  await expect(page).toHaveURL("/workflows/A");
  await expect(textbox(page, "Description")).toHaveValue("");
  expect([(await server.draft("A")).description, (await server.draft("B")).description]).toEqual([undefined, "for B"]);
});

test("leaving with unsaved edits asks first", async ({ page }) => {
  await openAs(page, "author", "/workflows");
  await link(page, "New Job Workflow").click();
  await jobType(page, "Alert").click();

  await page.goBack();
  await answer(page, "Keep editing");
  await expect(page).toHaveURL("/new");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await expectGrid(page, { alert: "A1" });

  await pick(page, "Workflow menu", "New Job Workflow");
  await answer(page, "Discard");
  await expectGrid(page, {});
});

test("a save after the sign-in has ended asks for a new one and keeps the edits", async ({
  page,
  server,
  context,
  expectedRefusals,
}) => {
  await server.create(single("w"));
  await openAs(page, "author", "/workflows/w");
  const checked = page.waitForResponse((response) => response.request().postData()?.includes("kept") === true);
  await textbox(page, "Description").fill("kept");
  await checked;

  expectedRefusals.push(401);
  await context.clearCookies();
  await button(page, "Save").click();
  await signIn(page.getByRole("dialog", { name: "Sign in again" }), "author");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(toast(page)).toBeHidden();
  expect((await server.draft("w")).description).toBeUndefined();
  await save(page);
  expect((await server.draft("w")).description).toBe("kept");
});
