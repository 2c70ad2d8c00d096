import { card, expectGrid, save, statusBar } from "../support/grid";
import { answer, button, choose, expect, openAs, openTab, pick, test, textbox, toast } from "../support/test";
import { script, single } from "../support/workflows";

test("problems show on the field, the card and the status bar, and stop publishing", async ({
  page,
  server,
  expectedRefusals,
}) => {
  await server.create({ name: "w", params: { top: 3 }, steps: [{ id: "tell", type: "alert", cell: "A1" }] });
  await openAs(page, "admin", "/workflows/w");
  await statusBar(page).getByTitle("Go to the next problem").click();
  await textbox(page, "Message").fill("{{ params.tpo }}");
  for (const place of [page.locator(".field-problem"), card(page, "tell"), statusBar(page)]) {
    await expect(place).toContainText("no parameter named tpo");
  }
  expectedRefusals.push(422);
  await button(page, "Publish").click();
  await expect(toast(page)).toContainText("1 problem to fix");

  await textbox(page, "Message").fill("Top ");
  await pick(page, "Insert a value", "params.top");
  await expect(textbox(page, "Message")).toHaveValue("Top {{ params.top }}");
  await expect(statusBar(page)).toContainText("No problems");
  await button(page, "Publish").click();
  await expect(page.getByText("Published · v1")).toBeVisible();
});

test("every key of a workflow and of a step can be set from its form", async ({ page, server }) => {
  await server.create({ name: "w", steps: [script("a", "A1"), script("b", "A2")] });
  await openAs(page, "author", "/workflows/w");
  const addEntry = async (group: string, noun: string, name: string) => {
    const entries = page.getByRole("group", { name: group });
    await button(entries, `Add a ${noun}`).click();
    await textbox(entries, "Name").last().fill(name);
    return entries.locator(".entry").last();
  };

  await textbox(page, "Description").fill("All of it");
  await textbox(page, "Timeout").fill("1 hour");
  await textbox(page, "Steps at once").fill("2");
  await choose(page, "If it is still running", "Skip the new run");
  await pick(page, "Add an expert", "viewer");
  await page.getByRole("checkbox", { name: "Success", exact: true }).check();
  await page.getByLabel("Run on Error").check();
  await textbox(page, "Automatic restarts").fill("1");
  await openTab(page, "Variables");
  const limit = await addEntry("Parameters", "parameter", "limit");
  await choose(limit, "Type", "Number");
  await limit.getByLabel("Value").fill("2.5");
  const regions = await addEntry("Parameters", "parameter", "regions");
  await textbox(regions, "Value").fill("eu");
  await choose(regions, "Type", "List");
  await textbox(await addEntry("Environment", "variable", "MODE"), "Value").fill("fast");

  await card(page, "b").click();
  await openTab(page, "When and retries");
  await pick(page, "Add a step", "a");
  await choose(page, "Runs", "Only if an earlier step failed");
  await textbox(page, "Only if").fill("params.limit > 1");
  await textbox(page, "Retries").fill("3");
  await textbox(page, "Retry delay").fill("soon");
  await expect(page.locator(".field-problem")).toContainText("Write it like 90s");
  await textbox(page, "Retry delay").fill("10s");
  await textbox(page, "Timeout").fill("5m");
  await page.getByLabel("Continue on failure").check();
  await expect(statusBar(page)).toContainText("No problems");
  await save(page);

  const rules = { needs: ["a"], when: "failure", if: "params.limit > 1", continue_on_failure: true };
  expect(await server.draft("w")).toEqual({
    name: "w",
    description: "All of it",
    timeout: "1h",
    max_parallel: 2,
    concurrency: "skip",
    experts: ["viewer"],
    notify: ["error", "success", "partial_success"],
    run_on_error: { restarts: 1 },
    params: { limit: 2.5, regions: ["eu"] },
    env: { MODE: "fast" },
    steps: [script("a", "A1"), script("b", "A2", "true", { ...rules, retries: 3, retry_delay: "10s", timeout: "5m" })],
  });
});

test("opening every form and saving loses nothing", async ({ page, server }) => {
  const { definition } = await server.create({
    name: "odd",
    params: { nested: { list: [1, { deep: true }], nothing: null }, text: "two\nlines" },
    experts: ["nobody"],
    steps: [
      { id: "q", type: "sql", cell: "A1", connection: "gone", with: { query: "SELECT 1", stray: [1] } },
      { id: "call", type: "workflow", cell: "B1", needs: ["missing"], with: { workflow: "gone", params: { n: 1 } } },
      { id: "tell", type: "alert", cell: "C1", params: { own: false }, with: { message: true, to: "viewer" } },
    ],
  });
  await openAs(page, "author", "/workflows/odd");
  await textbox(page, "Description").fill("Seen");
  await openTab(page, "Variables");
  for (const { id } of definition.steps) {
    await card(page, id).click();
    for (const tab of ["When and retries", "Variables", "Settings"]) await openTab(page, tab);
  }
  await save(page);
  expect(await server.draft("odd")).toEqual({ ...definition, description: "Seen" });
});

test("P4: a renamed step is followed, and a deleted one is asked about and cleaned up", async ({ page, server }) => {
  const reader = (id: string) => script("b", "B1", "true", { needs: [id], env: { CODE: `{{ steps.${id}.status }}` } });
  await server.create({ name: "w", steps: [script("a", "A1"), reader("a")] });
  await openAs(page, "author", "/workflows/w");
  await card(page, "a").click();
  await textbox(page, "Step ID").fill("b");
  await page.keyboard.press("Enter");
  await expect(page.locator(".field-problem")).toHaveText("Another step is already called b.");
  await textbox(page, "Step ID").fill("first");
  await page.keyboard.press("Control+s");
  await expect(toast(page)).toHaveText("Saved");
  expect((await server.draft("w")).steps[1]).toEqual(reader("first"));

  await button(page, "Delete step").click();
  await answer(page, "Go back");
  await expectGrid(page, { first: "A1", b: "B1" });
  await button(page, "Delete step").click();
  await answer(page, "Delete");
  await expectGrid(page, { b: "B1" });
  await expect(card(page, "b")).toContainText("no step named first");
  await save(page);
  expect((await server.draft("w")).steps[0]?.needs).toBeUndefined();
});

test("an expert who may not edit reads the workflow, and chooses what to hear of", async ({ page, server }) => {
  await server.publish(single("w", "true", { experts: ["viewer"] }));
  await openAs(page, "viewer", "/workflows/w");
  await expect(statusBar(page)).toContainText("View only");
  await expect(button(page, "Save")).toBeHidden();
  await card(page, "work").click();
  await expect(textbox(page, "Command")).toBeDisabled();

  await pick(page, "Workflow menu", "Notifications");
  const success = page.getByRole("group", { name: "Tell me about" }).getByLabel("Success", { exact: true });
  await success.check();
  await expect(success).toBeEnabled();
  await server.run("w");
  await expect(page.getByTitle("Unread")).toHaveText("1");
});
