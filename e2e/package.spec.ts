import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@playwright/test";
import { installationEnv, projectRoot } from "./harness/installation";
import { type Env, freePort, runProcess, startProcess, tempDir } from "./harness/tools";

const manifest = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
let home: string;
let bin: string;

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  test.setTimeout(600_000);
  home = tempDir("package");
  bin = join(home, "node_modules/.bin/statehouse");
  // Without scripts, the build that the other tests run is the one that is packed.
  await runProcess("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", home], { cwd: projectRoot });
  // Its two dependencies come from the checkout, so that no registry is asked.
  const dependencies = Object.keys(manifest.dependencies).map((name) => {
    cpSync(join(projectRoot, "node_modules", name), join(home, "vendor", name), { recursive: true });
    // For a folder, npm would also fetch what its developers need.
    const file = join(home, "vendor", name, "package.json");
    const published = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(file, JSON.stringify({ ...published, devDependencies: {}, optionalDependencies: {} }));
    return `./vendor/${name}`;
  });
  writeFileSync(join(home, "package.json"), "{}");
  const tarball = `./statehouse-${manifest.version}.tgz`;
  await runProcess("npm", ["install", "--offline", "--ignore-scripts", "--no-audit", tarball, ...dependencies], {
    cwd: home,
  });
});

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

async function start(command: string, env: Env) {
  const PORT = String(await freePort());
  const running = startProcess(bin, [command], { cwd: home, env: { ...env, PORT } });
  await running.waitForOutput("is running at");
  return { ...running, url: `http://127.0.0.1:${PORT}` };
}

test("the installed package is under 120 MB, and holds no path of the machine that built it", () => {
  const own = filesIn(join(home, "node_modules/statehouse"));
  const bytes = [...own, ...filesIn(join(home, "vendor"))].reduce((sum, file) => sum + statSync(file).size, 0);
  expect(bytes).toBeLessThan(120e6);
  expect(own.filter((file) => readFileSync(file).includes(`"${projectRoot}/`))).toEqual([]);
});

test("the package has the licence notice of each package that it bundles, and so has the client", () => {
  const dist = join(home, "node_modules/statehouse/dist");
  const texts = filesIn(dist).map((file) =>
    /\.js$/.test(file) && dirname(file) === dist ? readFileSync(file, "utf8") : "",
  );
  const inChunks = texts.flatMap((text) => text.match(/^\/\/ node_modules\/.*/gm) ?? []);
  const inWeb = filesIn(join(dist, "web/node_modules"));
  const names = [...inChunks, ...inWeb].map((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)![1]!);
  const notices = readFileSync(join(dist, "NOTICES.txt"), "utf8");
  const wanted = new Set([...names, "lucide-react", "tailwindcss", "@fontsource-variable/inter"]);
  expect(wanted.size).toBeGreaterThan(100);
  expect([...wanted].filter((name) => !notices.includes(`\n${name} `))).toEqual([]);
  expect(readFileSync(join(dist, "client/statehouse.mjs"), "utf8")).toMatch(/^\/\/ commander \d/m);
});

test("the packaged Helm chart names this release", () => {
  const chart = readFileSync(join(home, "node_modules/statehouse/deploy/helm/statehouse/Chart.yaml"), "utf8");
  expect(chart).toContain(`appVersion: "${manifest.version}"`);
});

test("the commands for CI work outside the checkout", async () => {
  const run = async (...args: string[]) => (await runProcess(bin, args, { cwd: home })).stdout;
  expect(await run("--version")).toBe(`${manifest.version}\n`);
  expect(await run("plan", "--help")).toMatch(/submit.*wait.*apply/s);
  const help = await run("--help");
  for (const command of "serve demo doctor show diff plan import audit backup restore".split(" ")) {
    expect(help).toMatch(new RegExp(`^  ${command} `, "m"));
  }
  const shown = await run("show", join(projectRoot, "fixtures/estate/shop-prod/states/05.tfstate"), "--json");
  expect(JSON.parse(shown).resources.length).toBeGreaterThan(10);
});

test("the installed command serves the dashboard", async () => {
  const server = await start("serve", await installationEnv({}, "embedded"));
  expect((await fetch(`${server.url}/api/ready`)).status).toBe(200);
  expect((await fetch(`${server.url}/sign-in`)).status).toBe(200);
  await server.stop();
  expect((await server.finished).code).toBe(0);
});

test("the installed command runs the demo, with its icon and every script and style", async ({ page }) => {
  const demo = await start("demo", {});
  const missing: string[] = [];
  page.on("response", (response) => void (response.status() >= 400 && missing.push(response.url())));
  await page.goto(demo.url);
  const icon = await page.request.get(demo.url + (await page.locator("link[rel=icon]").getAttribute("href")));
  expect(await icon.text()).toBe(readFileSync(join(projectRoot, "public/icon.svg"), "utf8"));
  expect(icon.headers()).toMatchObject({
    "content-type": "image/svg+xml",
    "x-content-type-options": "nosniff",
    "content-security-policy": expect.stringContaining("default-src 'none'"),
  });
  await page.getByRole("button", { name: /admin/i }).click();
  await expect(page.getByRole("link", { name: /shop/ }).first()).toBeVisible();
  expect(missing.filter((url) => url.includes("/_next/"))).toEqual([]);
  await demo.stop();
});
