import { type Browser, expect, type Page, test } from "@playwright/test";
import { createIdentityProvider, type IdentityProvider } from "./harness/identity-provider";
import { PASSWORD, storeEstate } from "./harness/installation";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { freePort } from "./harness/tools";

test.describe.configure({ mode: "serial" });

let statehouse: Statehouse;
let provider: IdentityProvider;
let admin: Page;
const violations: string[] = [];

async function open(browser: Browser, url: string, baseURL = statehouse.url) {
  const page = await (await browser.newContext({ baseURL })).newPage();
  page.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) violations.push(message.text());
  });
  page.on("pageerror", (error) => violations.push(error.message));
  await page.goto(url);
  return page;
}

const me = async (page: Page) => (await page.request.get("/api/v1/me")).json();
const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();
const alertOf = (page: Page) => page.getByRole("main").getByRole("alert");
const linkIn = (output: string) => /http\S+token=\w+/.exec(output)![0];

/** A click before the page's scripts have started does nothing. */
async function pressUntilOpen(page: Page, name: string | RegExp, role: "dialog" | "menu") {
  await expect(async () => {
    await press(page, name);
    await expect(page.getByRole(role)).toBeVisible({ timeout: 2000 });
  }).toPass();
}

async function choose(page: Page, menu: string | RegExp, item: string) {
  await pressUntilOpen(page, menu, "menu");
  await page.getByRole("menuitem", { name: item }).click();
}

async function takeSecret(page: Page) {
  const secret = await page.getByRole("dialog").locator("pre").innerText();
  await press(page, "Done");
  return secret;
}

test.afterEach(() => expect(violations).toEqual([]));
test.afterAll(async () => {
  await statehouse?.stop();
  await provider?.stop();
});

test("the first start prints a link that creates the admin, once", async ({ browser }) => {
  statehouse = await startStatehouse({ STATEHOUSE_TRUSTED_PROXIES: "127.0.0.1" }, { database: "embedded" });
  await storeEstate(statehouse.store, ["network", "info"]);
  await statehouse.process.waitForOutput("token=");
  const link = linkIn(statehouse.process.output());
  admin = await open(browser, link);
  await expectAccessible(admin);
  await admin.getByLabel("Name").fill("Admin");
  await admin.getByLabel("Email").fill("admin@example.com");
  await admin.getByLabel("Password").fill(PASSWORD);
  await press(admin, "Create admin");
  await admin.waitForURL("/");
  expect(await me(admin)).toMatchObject({ name: "admin@example.com", role: "admin" });
  await admin.goto(link);
  await expect(admin.getByRole("heading")).toHaveText("This link no longer works");
});

test("signing in, at localhost too, returns to the page that was asked for, and signing out ends the session", async ({
  browser,
}) => {
  const page = await open(browser, "/account?from=link#top", statehouse.url.replace("127.0.0.1", "localhost"));
  await page.getByLabel("Email").fill("Admin@example.com");
  await page.getByLabel("Password").fill("not the password");
  await press(page, "Sign in");
  await expect(alertOf(page)).toHaveText("The email or password is wrong.");
  await expectAccessible(page);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await page.waitForURL("/account?from=link#top");
  await expect(page.getByText("This browser")).toBeVisible();
  await expectAccessible(page);

  await choose(page, /^Account menu/, "Keyboard shortcuts");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await expect(page.locator("body")).toHaveCSS("overflow", "hidden");
  await page.keyboard.press("Escape");

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill(PASSWORD);
  await press(page, "Change password");
  await expect(page.getByText("Your password is changed")).toBeVisible();
  expect([(await me(page)).role, (await me(admin)).error.code]).toEqual(["admin", "unauthenticated"]);
  await admin.request.post("/api/auth/sign-in/email", { data: { email: "admin@example.com", password: PASSWORD } });

  const cookies = await page.context().cookies();
  await choose(page, /^Account menu/, "Sign out");
  await page.waitForURL("/sign-in");
  await page.context().addCookies(cookies);
  expect((await me(page)).error.code).toBe("unauthenticated");
});

test("an admin invites someone, grants them an app, changes their role and disables them", async ({ browser }) => {
  await statehouse.sync();
  await admin.goto("/settings");
  await pressUntilOpen(admin, "Invite", "dialog");
  await admin.getByLabel("Email").fill("contractor@example.com");
  await admin.getByLabel("Name").fill("<b>Contractor</b>");
  await admin.getByLabel("Role on every app").selectOption("None");
  await expectAccessible(admin);
  await press(admin, "Create link");
  const invited = await open(browser, await takeSecret(admin));
  await invited.getByLabel("Password").fill(PASSWORD);
  await press(invited, "Join");
  await invited.waitForURL((url) => url.pathname !== "/invitation");

  await admin.getByRole("link", { name: "Access", exact: true }).click();
  await press(admin, "Grant access");
  await admin.getByRole("combobox", { name: "Person", exact: true }).selectOption("contractor@example.com");
  await admin.getByLabel("App pattern").fill("net*");
  await expect(admin.getByText("Matches network.tfstate")).toBeVisible();
  await press(admin, "Grant");
  await expect(admin.getByRole("row", { name: /contractor.*Viewer on net\*/ })).toBeVisible();
  await expectAccessible(admin);
  expect((await (await invited.request.get("/api/v1/apps")).json()).items).toMatchObject([{ name: "network" }]);
  await invited.goto("/settings/people");
  await invited.waitForURL("/not-allowed");

  // An open page notices that its last grant is gone.
  await invited.goto("/");
  const [grant] = (await statehouse.api("/grants")).items;
  expect((await statehouse.fetch(`/grants/${grant.id}`, { method: "DELETE" })).ok).toBe(true);
  await expect(invited.getByRole("heading", { level: 1 })).toHaveText("You have no access to any app");

  await admin.getByRole("link", { name: "People" }).click();
  await choose(admin, "Actions for contractor@example.com", "Edit");
  await admin.getByLabel("Role on every app").selectOption("Operator");
  await admin.getByLabel("May reveal secrets").check();
  await press(admin, "Save");
  await expect(admin.getByRole("row", { name: /<b>Contractor<\/b>.*Operator reveal/ })).toBeVisible();
  expect(await me(invited)).toMatchObject({ role: "operator", scopes: ["reveal"] });

  // Another admin takes both away while the form is open.
  const person = `/users/${(await me(invited)).id}`;
  await choose(admin, "Actions for contractor@example.com", "Edit");
  await statehouse.api(person, { method: "PATCH", body: { role: "viewer", scopes: [] } });
  await admin.getByLabel("Other addresses and logins").fill("GitHub.com/Contractor");
  await admin.getByLabel("Role on every app").selectOption("Reviewer");
  await press(admin, "Save");
  await expect(admin.getByRole("dialog").getByRole("alert")).toContainText("nothing was saved");
  await expect(admin.getByRole("dialog")).toContainText("Role: viewer");
  await admin.getByLabel("Role on every app").selectOption("Operator");
  await press(admin, "Save");
  await expect(admin.getByRole("row", { name: /github.com\/contractor/ })).toBeVisible();
  expect(await me(invited)).toMatchObject({ role: "viewer", scopes: [] });

  await choose(admin, "Actions for contractor@example.com", "Disable");
  await press(admin, "Disable");
  await expect(admin.getByText("Disabled", { exact: true })).toBeVisible();
  await expectAccessible(admin);
  await invited.goto("/account");
  await invited.waitForURL(/sign-in/);

  await choose(admin, "Actions for admin@example.com", "Disable");
  await press(admin, "Disable");
  await expect(admin.getByRole("dialog").getByRole("alert")).toContainText("last admin");
});

test("a token is shown once, and stops working when revoked", async () => {
  await admin.goto("/settings/tokens");
  await pressUntilOpen(admin, "New token", "dialog");
  await admin.getByLabel("Name").fill("network state");
  await press(admin, "State backend");
  await admin.getByLabel("Only these apps").fill("network");
  await expectAccessible(admin);
  await press(admin, "Create token");
  const token = await takeSecret(admin);
  await expect(admin.getByRole("button", { name: "New token" })).toBeFocused();
  expect(await statehouse.api("/me", { token })).toMatchObject({
    role: null,
    scopes: ["view", "state:read", "state:write"],
    grants: [{ pattern: "network", role: "operator" }],
  });
  await admin.reload();
  expect(await admin.content()).not.toContain(token);
  await expect(admin.getByRole("row", { name: /network state/ })).not.toContainText("Never");
  await pressUntilOpen(admin, "Revoke network state", "dialog");
  await press(admin, "Revoke");
  await expect(admin.getByText("Revoked", { exact: true })).toBeVisible();
  expect((await statehouse.fetch("/apps", { token })).status).toBe(401);
});

test("markup that reaches a page cannot run a script", async () => {
  const policies = [await admin.goto("/account"), await admin.reload()].map(
    (page) => page?.headers()["content-security-policy"],
  );
  expect(policies[0]).not.toBe(policies[1]);
  expect(policies[0]).toContain("frame-ancestors 'none'");
  const blocked = await admin.evaluate(() => {
    document.body.insertAdjacentHTML("beforeend", `<img src="data:," onerror="document.title = 'ran'">`);
    return new Promise((resolve) =>
      document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
    );
  });
  expect(blocked).toBe("script-src-attr");
  await expect.poll(() => violations.splice(0)).toHaveLength(1);
});

test("scripts can sign in; other sites, large bodies, odd paths and unused endpoints are refused", async () => {
  const body = { email: "admin@example.com", password: PASSWORD };
  const signIn = (headers = {}, given: unknown = body) =>
    statehouse.fetch("/api/auth/sign-in/email", { body: given, token: null, headers });
  const cookie = (await signIn()).headers.get("set-cookie")!;
  expect(cookie).toMatch(/HttpOnly; SameSite=Lax$/);
  expect((await signIn({ origin: statehouse.url })).status).toBe(200);
  expect((await signIn({ origin: "https://other.example" })).status).toBe(403);
  expect((await signIn({}, { ...body, password: "x".repeat(20_000) })).status).toBe(413);
  expect((await signIn({}, "{")).status).toBe(400);
  const crossSite = { cookie: cookie.split(";")[0]!, origin: "https://other.example" };
  expect((await statehouse.fetch("/sync", { method: "POST", token: null, headers: crossSite })).status).toBe(403);

  const proxied = await signIn({ "x-forwarded-proto": "https", "x-forwarded-for": "203.0.113.7" });
  expect(proxied.headers.get("set-cookie")).toMatch(/; Secure$/);
  expect(proxied.headers.get("strict-transport-security")).toContain("max-age");
  await admin.reload();
  await expect(admin.getByText("from 203.0.113.7")).toBeVisible();

  for (const path of [
    "sign-up/email",
    "update-user",
    "change-email",
    "sign-in/social",
    "sign-in/demo",
    "sign-in/sso",
  ]) {
    const answer = await statehouse.fetch(`/api/auth/${path}`, { body: { ...body, role: "admin" }, token: null });
    expect(answer.status, path).toBe(404);
  }
  for (const path of ["/apps/%zz", "/api/v1/apps/%E0%A4", "/api/v1/apps/%00", "/api/v1//apps"])
    expect((await fetch(statehouse.url + path, { redirect: "manual" })).status, path).toBe(400);
  for (const [path, status] of [
    ["/apps/", 200],
    ["/apps/%25zz", 404],
  ] as const)
    expect((await statehouse.fetch(path)).status, path).toBe(status);
});

test("a lost admin login is recovered on the server, even with passwords off", async ({ browser }) => {
  const PORT = String(await freePort());
  provider = await createIdentityProvider(`http://127.0.0.1:${PORT}`, ["email", "email_verified", "name"]);
  const env = {
    ...statehouse.env,
    ...provider.env,
    PORT,
    STATEHOUSE_PASSWORDS: "off",
    STATEHOUSE_OIDC_ROLES: "platform=admin,developers=reviewer",
  };
  const recover = () => runCommand(["admin", "recover", "admin@example.com"], { env });
  expect((await recover()).stderr).toContain("Stop it, run this again");
  await statehouse.stop();
  const { stdout } = await recover();
  statehouse = await startStatehouse(env);

  expect((await admin.request.get(`${statehouse.url}/api/v1/me`)).status()).toBe(401);
  const body = { email: "admin@example.com", password: PASSWORD };
  expect((await statehouse.fetch("/api/auth/sign-in/email", { body, token: null })).status).toBe(403);
  admin = await open(browser, linkIn(stdout));
  await press(admin, "Recover and sign in");
  await admin.waitForURL("/");
  expect((await me(admin)).role).toBe("admin");
});

test("single sign-on maps groups to roles at each sign-in, and never links an unverified email", async ({
  browser,
}) => {
  const page = await open(browser, "/account");
  const signInAs = async (subject: string) => {
    await page.context().clearCookies();
    await page.goto("/account?from=a%20link#top");
    await press(page, "Continue with single sign-on");
    await page.getByRole("link", { name: subject }).click();
    await page.waitForURL((url) => url.origin === statehouse.url);
  };
  await expect(page.getByLabel("Password")).toHaveCount(0);
  await press(page, "Continue with single sign-on");
  await expect(alertOf(page)).toContainText("not answering");
  await provider.start();

  const developer = { email: "developer@example.com", email_verified: true, name: "Developer", groups: ["developers"] };
  const claimant = { email: "admin@example.com", email_verified: false, groups: ["developers"] };
  Object.assign(provider.people, { developer, claimant });
  const callback = page.waitForRequest(/callback\/oidc/);
  await signInAs("developer");
  await expect(page).toHaveURL("/account?from=a%20link#top");
  expect(await me(page)).toMatchObject({ name: developer.email, displayName: "Developer", role: "reviewer" });
  const elsewhere = await open(browser, (await callback).url());
  await expect(alertOf(elsewhere)).toContainText("began in another browser");

  developer.groups = ["platform"];
  await signInAs("developer");
  expect((await me(page)).role).toBe("admin");
  developer.groups = [];
  for (const [subject, message] of Object.entries({
    developer: "None of your groups",
    claimant: "not verified",
    cancel: "did not sign you in",
  })) {
    await signInAs(subject);
    await expect(alertOf(page)).toContainText(message);
    expect((await me(page)).error.code).toBe("unauthenticated");
  }
});
