/** What can be checked of the manual without a reader. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const read = (path) => readFileSync(path, "utf8");
const under = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => pattern.test(path));
const prose = (path) => read(path).replace(/```.*?```/gs, "");
const anchorsOf = (path) =>
  (prose(path).match(/^#+ .*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
const pages = under("docs", /\.md$/);

test("every link leads to a file, and to a heading in it", () => {
  const broken = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...pages].flatMap((page) =>
    Array.from(prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("one page lists every setting that the code names, and no other", () => {
  // Statehouse sets these for its own child processes.
  const internal = /^STATEHOUSE_(APPLY_(TOOL|PASSWORD|WORKSPACE)|DEV_ROOT)$/;
  const namesIn = (paths) => new Set(paths.flatMap((path) => read(path).match(/\bSTATEHOUSE_[A-Z_]*[A-Z]\b/g) ?? []));
  const named = [...namesIn(under("lib", /(?<!\.test)\.ts$/))].filter((name) => !internal.test(name));
  expect([...namesIn(["docs/reference/configuration.md"])].sort()).toEqual(named.sort());
});
