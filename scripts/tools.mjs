// Finds the real programs that the tests run, and installs those that are missing.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";

const root = join(import.meta.dirname, "..");
const toolsFolder = join(root, ".tools");
export const toolsBin = join(toolsFolder, "bin");

/** A tool from npm has a folder of its own, so that it is no dependency of the product. */
const npmFolder = (name) => join(toolsFolder, name);

const TOOLS = {
  minio: { commands: ["minio"], conda: "minio-server" },
  // Midnight Commander is also called mc.
  mc: { commands: ["mc", "mcli"], conda: "minio-client", fits: (path) => /minio/i.test(printed(path, "--version")) },
  tofu: { commands: ["tofu"], conda: "opentofu>=1.10", fits: hasLockfile },
  terraform: { commands: ["terraform"], conda: "terraform>=1.10", fits: hasLockfile },
  postgres: {
    commands: ["postgres"],
    conda: "postgresql",
    fits: (path) => isProgram(join(dirname(realpathSync(path)), "initdb")),
  },
  // conda-forge has none.
  pgbouncer: { commands: ["pgbouncer"], elsewhere: () => "/usr/sbin/pgbouncer", debian: "pgbouncer" },
  moto: { commands: ["moto_server"], conda: "moto" },
  openssl: { commands: ["openssl"], conda: "openssl" },
  gitea: { commands: ["gitea"], conda: "gitea" },
  terragrunt: { commands: ["terragrunt"], conda: "terragrunt>=1" },
  actionlint: { commands: ["actionlint"], conda: "actionlint" },
  opa: { commands: ["opa"], conda: "opa>=1" },
  conftest: { commands: ["conftest"], conda: "conftest" },
  trivy: { commands: ["trivy"], conda: "trivy" },
  mailpit: { commands: ["mailpit"], conda: "mailpit" },
  // The last release that declares Node 20.
  azurite: {
    commands: [],
    npm: "azurite@3.35.0",
    elsewhere: () => join(npmFolder("azurite"), "node_modules/.bin/azurite-blob"),
  },
  chromium: {
    // The headless shell is the same engine without the windows, and takes less time to run the tests.
    commands: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
    elsewhere: () => createRequire(import.meta.url)("playwright").chromium.executablePath(),
    // Ubuntu's chromium-browser can be a stub that only says how to install it.
    fits: (path) => /\d+\.\d+/.test(printed(path, "--version")),
  },
};

const toolNames = Object.keys(TOOLS);

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function printed(path, argument) {
  const env = { ...process.env, CHECKPOINT_DISABLE: "1" };
  const { status, stdout } = spawnSync(path, [argument], { encoding: "utf8", env, timeout: 60_000 });
  return status === 0 ? stdout : "";
}

/** Both gained `use_lockfile` in 1.10. */
function hasLockfile(path) {
  const [, major, minor] = printed(path, "version").match(/v(\d+)\.(\d+)/) ?? [];
  return Number(major) > 1 || Number(minor) >= 10;
}

function onPath(commands) {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), toolsBin];
  return folders.flatMap((folder) => commands.map((command) => join(folder, command))).filter(isProgram);
}

/** The first usable copy on PATH, then in .tools/. */
export function findTool(name) {
  const { commands, elsewhere, fits = () => true } = TOOLS[name];
  const usable = (path) => isProgram(path) && fits(path);
  return onPath(commands).find(usable) ?? [elsewhere?.()].find(usable);
}

export function howToGet(name) {
  if (TOOLS[name].debian !== undefined) return `Put ${name} on PATH (Debian has it as "${TOOLS[name].debian}").`;
  const { commands, conda, npm } = TOOLS[name];
  if (npm !== undefined) return `Run \`npm install --prefix .tools/${name} --ignore-scripts ${npm}\`.`;
  if (conda === undefined) return "Install Chromium or Chrome on PATH, or run `npx playwright install chromium`.";
  return `Put ${commands[0]} on PATH (conda-forge has it as "${conda}"), or install micromamba and run \`npm test\` again.`;
}

function succeeds(command, args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(command, args, { cwd: root, stdio: "inherit", env }).status === 0;
}

function installFromConda(names) {
  // A shell set up for conda has a function by that name, and the program's path in a variable.
  const manager = [
    ...["micromamba", "mamba", "conda"].flatMap((command) => onPath([command])),
    ...[process.env.MAMBA_EXE, process.env.CONDA_EXE].filter(isProgram),
  ][0];
  if (manager === undefined || names.length === 0) return;
  console.log(`Installing ${names.join(", ")} from conda-forge into .tools/…`);
  const install = (some) => {
    const verb = existsSync(join(toolsFolder, "conda-meta")) ? "install" : "create";
    const where = ["--prefix", toolsFolder, "--override-channels", "--channel", "conda-forge"];
    return succeeds(manager, [verb, "--yes", "--quiet", ...where, ...some.map((name) => TOOLS[name].conda)]);
  };
  // One package that this platform lacks must not cost the others.
  if (!install(names) && names.length > 1) for (const name of names) install([name]);
}

function installFromNpm(name) {
  console.log(`Installing ${TOOLS[name].npm} into .tools/…`);
  const quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  succeeds("npm", ["install", "--prefix", npmFolder(name), "--save-exact", ...quiet, TOOLS[name].npm]);
}

function installChromium() {
  console.log("Installing Chromium…");
  const [apt] = onPath(["apt-get"]);
  if (apt !== undefined && process.getuid?.() === 0) {
    succeeds(apt, ["update", "-qq"]);
    for (const name of ["chromium-headless-shell", "chromium"]) {
      succeeds(apt, ["install", "-qq", "--yes", "--no-install-recommends", name, "fonts-liberation"]);
      if (findTool("chromium") !== undefined) return;
    }
  }
  succeeds(process.execPath, [join(root, "node_modules/playwright/cli.js"), "install", "chromium"]);
}

/** Only in CI, since such a package may start a service. */
function installFromDebian(packages) {
  const [apt] = onPath(["apt-get"]);
  if (apt === undefined || packages.length === 0 || process.getuid?.() !== 0 || process.env.CI !== "true") return;
  succeeds(apt, ["update", "-qq"]);
  succeeds(apt, ["install", "-qq", "--yes", "--no-install-recommends", ...packages]);
}

/** Returns the names of the tools that are still missing. */
export function ensureTools() {
  const isMissing = (name) => findTool(name) === undefined;
  const missing = toolNames.filter(isMissing);
  installFromConda(missing.filter((name) => TOOLS[name].conda !== undefined));
  // After conda, which refuses to create its prefix in a folder that holds other things.
  for (const name of missing) if (TOOLS[name].npm !== undefined) installFromNpm(name);
  installFromDebian(missing.flatMap((name) => TOOLS[name].debian ?? []));
  if (missing.includes("chromium")) installChromium();
  return missing.filter(isMissing);
}
