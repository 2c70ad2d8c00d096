import { addChinook, addDatabase, figure, runSteps } from "../support/data";
import { card, jobType, save, statusBar } from "../support/grid";
import { button, choose, expect, openAs, pick, test, textbox, toast } from "../support/test";
import type { Step } from "../support/workflows";

test("a quality step is built from the catalog and from suggested rules", async ({ page, server }) => {
  await addChinook(server);
  await runSteps(server, "Measure", [{ id: "p", type: "profile", connection: "shop", with: { tables: ["Invoice"] } }]);
  await server.create({ name: "Check", steps: [] });
  await openAs(page, "admin", "/workflows/Check");
  await jobType(page, "Data Quality Rules").click();
  await pick(page, "Choose table", "Invoice");

  await button(page, "Add a rule").click();
  await pick(page, "Choose column", "Total");
  await choose(page, "Check", "Is between");
  await textbox(page, "At least").fill("{{ params.nothing }}");
  await expect(page.locator(".setting-card .field.invalid")).toHaveText(/^At least.*nothing/s);
  await textbox(page, "At least").fill("0.50");
  await choose(page, "Check", "Has no nulls");
  await expect(textbox(page, "At least")).toBeHidden();

  await button(page, "Suggest rules").click();
  await expect(toast(page)).toContainText("from the profile of Invoice");
  await button(page, "Remove rule 2").click();
  await expect(statusBar(page)).toContainText("No problems");
  await save(page);
  const { rules } = (await server.draft("Check")).steps[0]?.with as { rules: unknown[] };
  expect(rules[0]).toEqual({ check: "not_null", column: "Total" });
  expect(rules.length).toBeGreaterThan(3);
  await expect(page.locator(".setting-card")).toHaveCount(rules.length);

  await button(page, "Execute").click();
  await expect(page.locator(".workspace-header .status")).toHaveText("Success");
  await expect(figure(page, "Passed")).toHaveText(String(rules.length));
});

test("alternatives are a choice, and a viewer can type what the catalog would offer", async ({ page, server }) => {
  await addDatabase(server, "db");
  await openAs(page, "viewer", "/new");
  await textbox(page, "Workflow name").fill("Mine");
  await jobType(page, "Profile").click();
  await textbox(page, "Tables").fill("sales_*");
  await textbox(page, "Tables").press("Enter");
  await expect(card(page, "profile")).toContainText("sales_*");

  await jobType(page, "Rule").click();
  await textbox(page, "Query").fill("SELECT 1");
  await button(page, "URL").click();
  await expect(textbox(page, "Query")).toBeHidden();
  await textbox(page, "URL").fill("https://example.com/parts");
  await button(page, "Send an alert").click();
  await textbox(page, "Message").fill("{{ row.part }} is low");
  await expect(statusBar(page)).toContainText("No problems");
  await button(page, "Query").click();
  await expect(textbox(page, "Query")).toHaveValue("SELECT 1");
});

test("opening every form and saving loses nothing", async ({ page, server }) => {
  await addDatabase(server, "db");
  const to = { connection: "db", table: "copy" };
  const rules = [
    { check: "one_of", column: "a", values: [1, "1.0", "007", true], severity: "warning" },
    { check: "unique", columns: ["a", "b"], tolerance: "1%", mystery: 1 },
  ];
  const settings: Record<string, object> = {
    crawler_connector: { tables: "only*" },
    sync: { query: "SELECT 1", to, mode: "UPSERT", key: "id", cursor: "at", lookback: 5 },
    crawler: { url: "https://example.com", depth: 2, fields: { name: "a@href" }, to },
    http: { url: "https://example.com", method: "POST", headers: { A: "b" }, body: { n: [1, { deep: null }] } },
    rule: { query: "SELECT 1", only_changed: true, action: { alert: "Short for a message" } },
    anomaly_detection: { tables: ["a"], query: "SELECT 1", method: "iqr" },
    data_quality: { table: "t", rules },
  };
  const steps: Step[] = Object.entries(settings).map(([type, given], row) => ({
    id: type,
    type,
    cell: `A${row + 1}`,
    connection: "db",
    with: given,
  }));
  const { definition } = await server.create({ name: "All", steps });
  await openAs(page, "author", "/workflows/All");
  for (const { id } of steps) {
    await card(page, id).click();
    await expect(textbox(page, "Step ID")).toHaveValue(id);
  }
  for (const rule of await page.locator(".setting-card summary").all()) await rule.click();
  await expect(page.getByRole("group", { name: "mystery" })).toBeVisible();
  await expect(page.getByText("Unsaved changes")).toBeHidden();
  await textbox(page, "Description").fill("Seen");
  await save(page);
  const described = definition.steps.map((step) =>
      (step.id === "data_quality" ? { ...step, description: "Seen" } : step)
  );
  expect((await server.draft("All")).steps).toEqual(described);
});
