import { readFileSync } from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { answer, button, choose, expect, hydrated, link, open, openAs, pick, row, test } from "../support/test";
import { single } from "../support/workflows";

test("workflows can be searched, duplicated, renamed and deleted", async ({ page }) => {
  await openAs(page, "admin", "/workflows");
  await button(page, "Add the sample project").click();
  await page.getByRole("searchbox").fill("close the");
  await expect(page.locator("tbody th")).toHaveCount(1);

  await pick(row(page, "Close the day"), "Actions", "Duplicate");
  await answer(page, "Duplicate");
  await pick(row(page, "Close the day copy"), "Actions", "Rename");
  await answer(page, "Rename", { Name: "Close the week" });
  await expect(row(page, "Close the week")).toContainText("Draft");
  await pick(row(page, "Close the week"), "Actions", "Delete");
  await answer(page, "Delete");
  await expect(page.locator("tbody th a")).toHaveText(["Close the day"]);

  await page.getByRole("searchbox").fill("no such thing");
  await button(page, "Show all").click();
  await expect(link(page, "Sales report")).toBeVisible();
});

test("workflows are grouped by domain and package, each with its schedule", async ({ page, server }) => {
  await server.api("PUT", "/packages/Billing", { domain: "Sales", description: "What customers owe" });
  await server.publish(single("invoices", "true", { package: "Billing", schedule: { cron: "10 2 5 * *" } }));
  await server.publish(single("backup", "true", { package: "Upkeep", strategy: "scheduler", enabled: false }));
  await server.create(single("loose"));
  await openAs(page, "author", "/workflows");
  await expect(page.locator("tbody tr > :first-child")).toHaveText([
    /General \/\s*Upkeep/,
    "backup",
    /Sales \/\s*Billing\s*What customers owe/,
    "invoices",
    "No package",
    "loose",
  ]);
  await expect(row(page, "invoices")).toContainText(/At 02:10 on the 5th of every month \(UTC\)Next: \w+ 5, .*07:40/);
  await expect(row(page, "backup")).toContainText("At 01:00 every day (UTC) Paused by admin");
  await expectAccessible(page);
  await choose(page, "Package", "Sales / Billing");
  await expect(page).toHaveURL(/package=Billing/);
  await expect(page.locator("tbody th")).toHaveText(["invoices"]);
  await link(page, "Templates").click();
  await expect(page).toHaveURL("/templates");
});

test("executions page, sort, filter and export", async ({ page, server, expectedRefusals }) => {
  expectedRefusals.push(400);
  await Promise.all([server.publish(single("good")), server.publish(single("bad", "exit 1"))]);
  const first = await server.run("bad");
  await Promise.all(Array.from({ length: 51 }, () => server.run("good")));
  await openAs(page, "admin", "/executions");
  const ids = page.locator("tbody .run-link");
  await expect(ids).toHaveCount(50);
  expect(await page.locator(".table-frame").evaluate((frame) => frame.scrollWidth - frame.clientWidth)).toBe(0);
  await button(page, "Next").click();
  await expect(ids).toHaveText(["2", "1"]);
  await expect(page).toHaveURL("/executions?after=3");
  await open(page, page.url());
  await expect(ids).toHaveText(["2", "1"]);
  const local = new Date(first.started_at).toLocaleTimeString("en-GB", { timeZone: "Asia/Kolkata" });
  await expect(row(page, "bad").locator("time").first()).toContainText(local);
  await button(page, "Previous").click();
  await expect(ids.first()).toHaveText("52");
  for (const lost of ["1", "junk"]) {
    await open(page, `/executions?after=${lost}`);
    await expect(ids).toHaveCount(50);
    await expect(page).toHaveURL("/executions");
  }
  await button(page, "Execution ID").click();
  await expect(ids.first()).toHaveText("1");

  await choose(page, "Status", "Error");
  await expect(page).toHaveURL(/status=error/);
  await page.reload();
  await hydrated(page);
  await expect(ids).toHaveText(["1"]);
  const download = page.waitForEvent("download");
  await link(page, "Export CSV").click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/^.*Execution ID.*\r?\n1,.*bad.*\r?\n$/);

  const day = new Date(first.started_at).toLocaleDateString("sv", { timeZone: "Asia/Kolkata" });
  await page.getByLabel("To", { exact: true }).pressSequentially("02032001");
  await expect(page.getByLabel("To", { exact: true })).toHaveValue("2001-02-03");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.getByLabel("From").fill(day);
  await page.getByLabel("To", { exact: true }).fill(day);
  await button(row(page, "bad"), "Re-Execute").click();
  await expect(link(page, "Re-executes 1")).toBeVisible();

  await link(page, "bad").click();
  await expect(ids).toHaveText(["53", "1"]);
  await link(page, "History").click();
  await expect(row(page, "work")).toHaveCount(2);
  await choose(page, "Status", "Success");
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("P3: every page loads directly, with no rows, one and many", async ({ page, server }) => {
  const lists = [
    "/workflows",
    "/executions",
    "/inbox",
    "/admin/connections",
    "/admin/secrets",
    "/account",
    "/admin/users",
    "/admin/contexts",
    "/admin/packages",
    "/admin/audit",
    "/calendar",
  ];
  // accessibility.spec.ts loads these with rows.
  const shownFullElsewhere = [
    "/",
    "/running",
    "/tasks",
    "/catalog",
    "/library",
    "/library/bundles",
    "/automations",
    "/transformers",
    "/alerts",
    "/datasets",
  ];
  const loadAll = async (paths: string[]) => {
    for (const path of paths) {
      const html = await (await page.request.get(path)).text();
      expect(html.split("<tbody").length, path).toBe(html.split("<table").length);
      expect(await open(page, path), path).toBe(200);
      await button(page, "Account menu").click();
      await expect(page.getByRole("menuitem", { name: "Sign out" })).toBeVisible();
    }
  };
  const addOneOfEach = async (name: string) => {
    await server.publish(single(name, "exit 1", { package: name, schedule: { cron: "@weekly" } }));
    await server.api("PUT", `/contexts/${name}`, { env: { MODE: name } });
    await server.run(name);
    await server.api("PUT", `/secrets/${name}`, { value: "hidden value" });
    await server.api("POST", "/connections", { name, url: "sqlite://:memory:" });
    await server.api("POST", "/tokens", { name });
  };
  const ofWorkflow = ["", "/history", "/executions", "/ticks"].map((rest) => `/workflows/one${rest}`);

  await openAs(page, "admin", "/new");
  await loadAll([...lists, ...shownFullElsewhere]);
  await addOneOfEach("one");
  await loadAll([...lists, ...ofWorkflow, "/runs/1"]);
  await Promise.all([addOneOfEach("two"), addOneOfEach("three"), server.run("one")]);
  await loadAll([...lists, ...ofWorkflow]);
});

test("what is missing or forbidden says so, with its status", async ({ page, expectedRefusals }) => {
  expectedRefusals.push(403, 404);
  await openAs(page, "author", "/workflows");
  await expect(link(page, "Admin")).toBeHidden();
  for (const path of ["/nowhere", "/workflows/none", "/workflows/none/executions", "/runs/7", "/runs/x"]) {
    expect(await open(page, path), path).toBe(404);
    await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
  }
  expect(await open(page, "/admin/connections")).toBe(403);
});

test("the theme follows the system until it is switched, and is then remembered", async ({ page }) => {
  const [light, dark] = ["rgb(247, 248, 250)", "rgb(14, 17, 22)"];
  await openAs(page, "viewer", "/workflows");
  await expect(page.locator("body")).toHaveCSS("background-color", light);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("body")).toHaveCSS("background-color", dark);
  await button(page, "Switch theme").click();

  // The choice holds before the bundle has come, so the other theme never flashes.
  await page.route("**/*.wasm", () => {});
  await page.reload({ waitUntil: "commit" });
  await expect(page.locator(".app:not(.hydrated)")).toBeVisible();
  await expect(page.locator("body")).toHaveCSS("background-color", light);
});
