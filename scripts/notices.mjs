// The licence notices of the packages that the build copies code or fonts from.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./dependencies.mjs";

const NOTICE_FILE = /^(licen[cs]e|copying|notice)(?!.*\.[cm]?js$)/i;
const BROUGHT_BY_NEXT = ["react-dom", "detect-libc", "semver"];
const IMPORTED = /\b(?:from|import)[ (]"((?:@[\w.-]+\/)?[\w.-]+)["/]/g;

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

function importedNames() {
  return ["app", "components", "lib"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(root, folder, path)))
    .filter((path) => /\.(tsx?|css)$/.test(path) && !/(\.test|testing)\.tsx?$/.test(path))
    .flatMap((path) => Array.from(readFileSync(path, "utf8").matchAll(IMPORTED), ([, name]) => name));
}

/** What the source imports and all that those need, which is a little more than the bundlers keep. */
export function bundledFolders() {
  const { packages } = readJson("package-lock.json");
  const resolved = (name, from) => {
    const folder = `${from}${from && "/"}node_modules/${name}`;
    if (folder in packages) return [folder];
    return from ? resolved(name, from.slice(0, Math.max(0, from.lastIndexOf("/node_modules/")))) : [];
  };
  // The build leaves out Next.js's compiler and image tools, which are binaries.
  const isShipped = (folder) => !packages[folder].os && !folder.endsWith("/sharp") && existsSync(join(root, folder));
  const folders = new Set([...importedNames(), ...BROUGHT_BY_NEXT].flatMap((name) => resolved(name, "")));
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = packages[folder];
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies }))
      for (const needed of resolved(name, folder)) if (isShipped(needed)) folders.add(needed);
  }
  // Next.js keeps copies of the packages that it uses, each with its licence.
  const copies = "node_modules/next/dist/compiled";
  const copied = readdirSync(join(root, copies), { recursive: true }).filter((path) => /[\\/]LICENSE$/.test(path));
  return [...folders, ...copied.map((path) => join(copies, dirname(path)))];
}

function noticeOf(folder) {
  const manifest = join(folder, "package.json");
  const {
    name = folder.split("/").at(-1),
    version,
    license,
    author,
  } = existsSync(join(root, manifest)) ? readJson(manifest) : {};
  const texts = readdirSync(join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) =>
      readFileSync(join(root, folder, entry.name), "utf8")
        .replaceAll("\r", "")
        .trim(),
    );
  const stated = `Licence: ${license}${author ? `, by ${author.name ?? author}` : ""}. The package has no licence file.`;
  return { label: [name, version].filter(Boolean).join(" "), text: texts.join("\n\n") || stated };
}

/** Each text once, under the packages that have it. */
export function noticesOf(folders) {
  const labelsByText = new Map();
  for (const { label, text } of [...new Set(folders)].sort().map(noticeOf))
    labelsByText.set(text, (labelsByText.get(text) ?? new Set()).add(label));
  const sections = Array.from(labelsByText, ([text, labels]) => `${[...labels].join("\n")}\n\n${text}\n`);
  return ["Statehouse includes these packages, under these licences.\n", ...sections].join(`\n${"=".repeat(80)}\n`);
}
