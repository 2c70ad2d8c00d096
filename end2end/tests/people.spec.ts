import {
  answer,
  button,
  choose,
  expect,
  hydrated,
  open,
  openAs,
  pick,
  row,
  signIn,
  test,
  toast,
} from "../support/test";
import { PASSWORD } from "../support/server";
import { single } from "../support/workflows";

test("A5: signing in leads back to the page, and lasts, on a plain HTTP name", async ({
  page,
  server,
  expectedRefusals,
}) => {
  const origin = server.url.replace("127.0.0.1", "jobgrid.test");
  await open(page, `${origin}/executions?status=error`);
  expectedRefusals.push(401);
  await signIn(page, "author", "not the password");
  await expect(page.getByRole("alert")).toContainText("password is wrong");
  await signIn(page, "author");
  await expect(page).toHaveURL(`${origin}/executions?status=error`);
  await page.reload();
  await hydrated(page);
  expect((await page.context().cookies()).map((cookie) => cookie.secure)).toEqual([false]);

  await pick(page, "Account menu", "Sign out");
  await expect(page).toHaveURL(`${origin}/sign-in`);
  await open(page, `${origin}/sign-in?next=//jobgrid.test/elsewhere`);
  await signIn(page, "author");
  await expect(page).toHaveURL(`${origin}/`);
});

test("a sign-in that the browser doesn't keep is explained", async ({ page, expectedRefusals }) => {
  expectedRefusals.push(401);
  await open(page, "/sign-in");
  await page.route("**/api/session", (route) =>
    route.fulfill({ json: { id: 2, name: "author", role: "author", disabled: false, created_at: new Date() } }),
  );
  await signIn(page, "author");
  await expect(page.getByRole("alert")).toContainText("did not keep the sign-in");
});

test("a demoted admin's open tab can't execute, and a disabled one is signed out", async ({
  page,
  server,
  visitAs,
  expectedRefusals,
}) => {
  await server.publish(single("w"));
  await openAs(page, "admin", "/admin/users");
  const edit = () => button(row(page, "author"), "Edit").click();
  const setRole = async (role: string) => {
    await edit();
    await choose(page, "Role", role);
    await answer(page, "Save");
    await expect(row(page, "author")).toContainText(role);
  };
  await setRole("Admin");
  const other = await visitAs("author", "/workflows/w");
  await setRole("Viewer");

  expectedRefusals.push(401, 403);
  await button(other, "Execute").click();
  await expect(toast(other)).toContainText("admin");
  expect(await server.api("GET", "/runs")).toMatchObject({ items: [] });

  await edit();
  await page.getByLabel("Disabled").check();
  await answer(page, "Save");
  await expect(row(page, "author")).toContainText("Disabled");
  await signIn(other.getByRole("dialog", { name: "Sign in again" }), "author");
  await expect(other.getByRole("alert")).toContainText("disabled");
});

test("a new user changes their password, and makes and revokes a token", async ({ page, server, expectedRefusals }) => {
  await openAs(page, "admin", "/admin/users");
  await button(page, "Add user").click();
  expectedRefusals.push(422);
  await answer(page, "Save", { "User name": "newcomer", Password: "short" });
  await expect(page.getByRole("alert")).toContainText("8");
  await answer(page, "Save", { Password: PASSWORD });
  await expect(row(page, "newcomer")).toContainText("Author");
  await pick(page, "Account menu", "Sign out");
  await signIn(page, "newcomer");

  await pick(page, "Account menu", "Password and API tokens");
  await button(page, "Change password").click();
  await answer(page, "Change password", { "Current password": PASSWORD, "New password": "another password" });
  await expect(toast(page)).toHaveText("Password changed");
  const body = JSON.stringify({ name: "newcomer", password: "another password" });
  expect((await fetch(`${server.url}/api/session`, { method: "POST", body })).status).toBe(200);

  await button(page, "New token").click();
  await answer(page, "Create token", { Name: "deploys" });
  const secret = await page.getByLabel("Token", { exact: true }).innerText();
  const statusWithToken = async () =>
    (await fetch(`${server.url}/account`, { headers: { authorization: `Bearer ${secret}` }, redirect: "manual" }))
      .status;
  expect(await statusWithToken()).toBe(200);
  await open(page, "/account");
  expect(await page.content()).not.toContain(secret);
  await button(row(page, "deploys"), "Revoke").click();
  await answer(page, "Revoke");
  await expect(page.getByText("No tokens yet")).toBeVisible();
  expect(await statusWithToken()).toBe(303);
});
