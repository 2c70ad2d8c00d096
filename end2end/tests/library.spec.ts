import { addDatabase, figure, runSteps, testData } from "../support/data";
import { jobType } from "../support/grid";
import { answer, button, choose, expect, link, open, openAs, row, test } from "../support/test";

/** Holds `hello.txt`, which says "hi". */
const ZIP =
  "UEsDBBQAAAAAAAAAIQCsKpPYAgAAAAIAAAAJAAAAaGVsbG8udHh0aGlQSwECFAMUAAAAAAAAACEArCqT" +
  "2AIAAAACAAAACQAAAAAAAAAAAAAAgAEAAAAAaGVsbG8udHh0UEsFBgAAAAABAAEANwAAACkAAAAAAA==";

test("an uploaded file is profiled, and leaves the catalog with its connection", async ({ page, server }) => {
  await openAs(page, "admin", "/admin/connections");
  await button(page, "Upload files").click();
  const files = [testData("csv/penguins.csv"), testData("csv/airports.csv")];
  await page.getByLabel("Choose files").setInputFiles(files);
  const listed = page.getByRole("list", { name: "Files" }).getByRole("listitem");
  await expect(listed).toHaveCount(2);
  await button(page, "Delete airports.csv").click();
  await button(page, "Delete").last().click();
  await expect(listed).toHaveText([/penguins\.csv/]);

  await runSteps(server, "Measure", [{ id: "p", type: "profile", connection: "uploads" }]);
  await open(page, "/catalog/uploads/penguins");
  await expect(figure(page, "Rows")).toHaveText("344");
  await button(page, "body_mass_g").click();
  await expect(page.locator(".column-facts dd")).toHaveText(["2", /\d/, "2700", "6300", "4,202", "802"]);

  await open(page, "/admin/connections");
  await button(row(page, "uploads"), "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("uploaded files and its catalog entries");
  await answer(page, "Delete");
  await expect(row(page, "uploads")).toBeHidden();
  await open(page, "/catalog");
  await expect(page.getByText("The catalog is empty")).toBeVisible();
});

test("a saved query is run by name, and an edit never overwrites another", async ({
  page,
  server,
  expectedRefusals,
}) => {
  await addDatabase(server, "db");
  await openAs(page, "admin", "/library");
  await button(page, "New query").click();
  await answer(page, "Save", { Name: "answer", Query: "SELECT 41 AS n" });
  await button(row(page, "answer"), "Edit").click();
  await server.api("PUT", "/queries/answer", { sql: "SELECT 42 AS n", revision: 1 });
  expectedRefusals.push(409);
  await answer(page, "Save", { Query: "SELECT 0" });
  await expect(page.getByRole("alert")).toContainText("changed");

  await server.create({ name: "Ask", steps: [] });
  await open(page, "/workflows/Ask");
  await jobType(page, "SQL").click();
  await button(page, "Saved query").click();
  await choose(page, "Saved query", "answer");
  await expect(page.locator(".side-panel .code")).toHaveText("SELECT 42 AS n");
  await button(page, "Execute").click();
  await expect(page.getByRole("table", { name: "Rows" }).locator("td")).toHaveText("42");
});

test("admins upload bundles, authors see them, and viewers see neither library nor catalog", async ({
  page,
  visitAs,
  expectedRefusals,
}) => {
  await openAs(page, "admin", "/library/bundles");
  await button(page, "Upload a bundle").click();
  const zip = { name: "tools.zip", mimeType: "application/zip", buffer: Buffer.from(ZIP, "base64") };
  await page.getByLabel("Choose a zip").setInputFiles(zip);
  await answer(page, "Upload");
  await expect(row(page, "tools").locator(".number").first()).toHaveText("1");

  const author = await visitAs("author", "/library/bundles");
  await expect(row(author, "tools")).toBeVisible();
  await expect(button(author, "Replace")).toBeHidden();

  expectedRefusals.push(403);
  const viewer = await visitAs("viewer", "/library");
  await expect(viewer.getByText("Not open to you")).toBeVisible();
  await expect(link(viewer, "Catalog")).toBeHidden();
  expect(await open(viewer, "/catalog")).toBe(403);
});
