/** Data for the data jobs to work on, and ways to read what they find. */
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { Server } from "./server";
import { expect, test } from "./test";
import type { Run, Step } from "./workflows";

/** A file among the public data sets. Without them the test is skipped, except in CI. */
export function testData(path: string): string {
  const data = process.env.JOBGRID_TEST_DATA;
  test.skip(!data && !process.env.CI, `Set JOBGRID_TEST_DATA to a folder that holds ${path}.`);
  return join(data ?? "", path);
}

/** Adds the connection `shop`, on a copy of Chinook. */
export async function addChinook(server: Server): Promise<void> {
  const copy = join(server.folder, "chinook.sqlite");
  copyFileSync(testData("chinook/Chinook_Sqlite.sqlite"), copy);
  await server.api("POST", "/connections", { name: "shop", url: `sqlite://${copy}` });
}

/** Adds a connection to a new SQLite database, and runs the statements on it. */
export async function addDatabase(server: Server, name: string, query = "SELECT 1"): Promise<void> {
  const file = join(server.folder, `${encodeURIComponent(name).replaceAll("%", "")}.sqlite`);
  writeFileSync(file, "");
  await server.api("POST", "/connections", { name, url: `sqlite://${file}` });
  await runSteps(server, `Fill ${name}`, [{ id: "fill", type: "sql", connection: name, with: { query } }]);
}

/** Publishes the steps as a workflow, and runs it. */
export async function runSteps(server: Server, name: string, steps: Step[], status = "success"): Promise<Run> {
  await server.publish({ name, steps });
  const run = await server.run(name);
  expect(run.status, JSON.stringify(run)).toBe(status);
  return run;
}

export function section(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** The value under a label, such as a headline number or a column's mean. */
export function figure(scope: Page | Locator, label: string): Locator {
  return scope.locator(`dt:text-is("${label}") + dd`);
}
