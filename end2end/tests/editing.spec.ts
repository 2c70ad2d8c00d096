import type { Page } from "@playwright/test";
import { announcement, card, carry, cell, command, drag, expectGrid, expectSelected } from "../support/grid";
import { grid, jobType, linkHandle, middle, press, save, statusBar } from "../support/grid";
import { button, expect, open, openAs, openTab, pick, signIn, test, textbox, toast } from "../support/test";
import { script, single } from "../support/workflows";

const TRIO = { name: "w", steps: [script("a", "A1"), script("b", "B1"), script("c", "C1")] };
const reader = (id: string, at: string, source: string) =>
  script(id, at, "true", { needs: [source], env: { STATUS: `{{ steps.${source}.status }}` } });
const LINKED = { name: "w", steps: [script("a", "A1"), reader("b", "B1", "a")] };

async function copyAll(page: Page): Promise<void> {
  await card(page, "a").click();
  await press(page, "Control+a", "Control+c");
}

test("every edit is undone and redone, and one visit to a field is one edit", async ({ page, server }) => {
  await server.create(TRIO);
  await openAs(page, "author", "/workflows/w");
  await expect(button(page, "Undo")).toBeDisabled();
  await drag(card(page, "c"), cell(page, "B2"));
  await jobType(page, "Alert").click();
  await textbox(page, "Message").pressSequentially("hello");
  await openTab(page, "When and retries");
  await page.getByLabel("Continue on failure").check();

  await press(page, "Control+z");
  await expect(page.getByLabel("Continue on failure")).not.toBeChecked();
  await expect(announcement(page)).toHaveText("Undid the change to alert");
  await openTab(page, "Settings");
  await expect(textbox(page, "Message")).toHaveValue("hello");
  await button(page, "Undo").click();
  await expect(textbox(page, "Message")).toHaveValue("");
  await press(page, "Control+z", "Control+z");
  await expectGrid(page, { a: "A1", b: "B1", c: "C1" });
  await expect(page.getByText("Unsaved changes")).toBeHidden();

  await press(page, "Control+Shift+z", "Control+y", "Control+y");
  await expectGrid(page, { a: "A1", b: "B1", c: "B2", alert: "C1" });
  await expect(textbox(page, "Message")).toHaveValue("hello");
  await card(page, "a").click();
  await textbox(page, "Step ID").fill("first");
  await card(page, "b").click();
  await expect(button(page, "Redo")).toBeDisabled();
  await press(page, "Control+z");
  await expect(textbox(page, "Step ID")).toHaveValue("a");
});

test("several steps are selected, moved, duplicated and deleted together", async ({ page, server }) => {
  await server.create(TRIO);
  await openAs(page, "author", "/workflows/w");
  await card(page, "a").click();
  await card(page, "c").click({ modifiers: ["Control"] });
  await expectSelected(page, "a", "c");
  await card(page, "b").click({ modifiers: ["Shift"] });
  await expectSelected(page, "a", "b");
  await drag(cell(page, "D2"), card(page, "b"));
  await expectSelected(page, "b", "c");
  await expect(statusBar(page)).toContainText("2 of 3 selected");

  await carry(card(page, "c"), cell(page, "A3"));
  await expect(page.locator(".ghost.refused")).toHaveText("That is past the edge of the grid");
  await page.mouse.up();
  await drag(card(page, "c"), card(page, "b"));
  await expectGrid(page, { a: "C1", b: "A1", c: "B1" });
  await pick(page, "Edit steps", "Duplicate");
  await expectGrid(page, { a: "C1", b: "A1", c: "B1", b_2: "A2", c_2: "B2" });
  await card(page, "b").click({ modifiers: ["Control"] });
  await press(page, "Delete");
  await expectGrid(page, { a: "C1", c: "B1" });
  await press(page, "Control+z");
  await expectSelected(page, "b", "b_2", "c_2");
});

test("steps travel between workflows as YAML, and still refer to each other", async ({
  page,
  server,
  context,
  expectedRefusals,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await Promise.all([server.create(LINKED), server.create({ name: "other", steps: [script("a", "A1")] })]);
  await openAs(page, "author", "/workflows/w");
  await copyAll(page);
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/- id: a\n.*- id: b\n/s);

  await command(page, "Open other");
  await expectGrid(page, { a: "A1" });
  await cell(page, "B2").click();
  await press(page, "Control+v");
  await expectGrid(page, { a: "A1", a_2: "B2", b: "C2" });
  await press(page, "Control+x", "ArrowDown", "Control+v");
  await expectGrid(page, { a: "A1", a_2: "B3", b: "C3" });
  await save(page);
  expect((await server.draft("other")).steps.slice(1)).toEqual([script("a_2", "B3"), reader("b", "C3", "a_2")]);

  expectedRefusals.push(422);
  await page.evaluate(() => navigator.clipboard.writeText("a shopping list"));
  await pick(page, "Edit steps", "Paste");
  await expect(page.locator(".toast.failed")).toContainText("step");
  await expect(page.getByText("Unsaved changes")).toBeHidden();
});

test("copy and paste work over plain HTTP too", async ({ page, server }) => {
  await server.create(LINKED);
  await open(page, server.url.replace("127.0.0.1", "jobgrid.test") + "/workflows/w");
  await signIn(page, "author");
  const copied = page.evaluate(() => new Promise((done) => addEventListener("copy", () => done(true))));
  await copyAll(page);
  await copied;
  await expect(toast(page)).toHaveText("Copied 2 steps");
  await command(page, "New Job Workflow");
  await expectGrid(page, {});
  await press(page, "Control+g", "Control+v");
  await expectGrid(page, { a: "A1", b: "B1" });
});

test("the grid zooms and fits, and drags land where they point at any zoom", async ({ page, server }) => {
  await server.create({ name: "w", steps: [script("a", "A1"), script("far", "H9")] });
  await openAs(page, "author", "/workflows/w");
  await expect(card(page, "far")).not.toBeInViewport();
  await button(page, "Fit to view").click();
  await expect(card(page, "far")).toBeInViewport({ ratio: 1 });
  await drag(card(page, "far"), cell(page, "F7"));
  await drag(linkHandle(page, "a"), card(page, "far"));
  await expect(announcement(page)).toHaveText("far now waits for a");
  await expectGrid(page, { a: "A1", far: "F7" });

  await button(page, "Zoom to 100%").click();
  await expect(button(page, "Zoom to 100%")).toHaveText("100%");
  await command(page, "Go to far");
  await expect(card(page, "far")).toBeInViewport({ ratio: 1 });
  const before = await middle(card(page, "far"));
  await page.mouse.move(before.x, before.y);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect(button(page, "Zoom to 100%")).toHaveText("119%");
  await expect.poll(async () => Math.abs((await middle(card(page, "far"))).x - before.x)).toBeLessThan(3);
});

test("a link can be made with clicks alone", async ({ page, server }) => {
  await server.create(TRIO);
  await openAs(page, "author", "/workflows/w");
  await card(page, "b").click();
  await pick(page, "Edit steps", "Link to a step");
  await expect(card(page, "a")).toHaveAttribute("data-drag", "barred");
  await card(page, "c").click();
  await save(page);
  expect((await server.draft("w")).steps.map((step) => step.needs)).toEqual([undefined, undefined, ["b"]]);
});

test("someone who may only view can look around, and change nothing", async ({ page, server }) => {
  await server.publish(single("w", "true", { experts: ["viewer"] }));
  await openAs(page, "viewer", "/workflows/w");
  await grid(page).press("Home");
  await expectSelected(page, "work");
  await press(page, "Delete", "Control+d", "Alt+ArrowDown", "Control+x", "Control+v");
  await expect(announcement(page)).toContainText("You may only view");
  await expectGrid(page, { work: "A1" });
  await press(page, "Control+k");
  await expect(page.getByRole("option", { name: /^Go to work/ })).toBeVisible();
  await expect(page.getByRole("option", { name: /^(Add|Delete|Save|Go to Users)/ })).toHaveCount(0);
});

test("a list that is cut says how much it leaves out", async ({ page, server }) => {
  const params = Object.fromEntries(Array.from({ length: 49 }, (_, n) => [`p${n}`, n]));
  const steps = Array.from({ length: 61 }, (_, n) => ({ id: `unset${n}`, type: "alert", cell: `A${n + 1}` }));
  await server.create({ name: "w", params, steps });
  await openAs(page, "author", "/workflows/w?step=unset0&yaml=open");
  await expect(page.getByRole("list", { name: "Problems in the text" }).getByRole("listitem").nth(50)).toHaveText("and 11 more");

  // The parameters, `run.id` and `run.date`.
  await button(page, "Insert a value").click();
  await expect(page.getByRole("menuitem").nth(50)).toHaveText("and 1 more; search for one");
  await press(page, "Escape");
  await textbox(page, "Message").pressSequentially("{{");
  await expect(page.locator(".suggestions")).toContainText("43+ more");

  await press(page, "Control+k");
  await page.getByRole("combobox", { name: "Command" }).fill("unset");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveCount(60);
  await expect(page.getByRole("dialog")).toContainText("and 1 more; type to find one");
});
