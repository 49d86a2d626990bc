import { expect, test } from "vitest";
import { groupApps, isWithin, pageOfGroups } from "./grouping";

const app = (name: string, workspace = "default", day = 1) => ({ name, workspace, changedAt: new Date(2026, 0, day) });
const sandboxes = Array.from({ length: 2000 }, (_, n) => app(`sandbox/pr-${n}`, "default", n));

test("thousands of sandboxes take three rows, after the apps that stand alone", () => {
  const groups = groupApps([...sandboxes, app("shop", "staging"), app("shop"), app("network"), app("data/lake")], "");
  expect(groups.map(({ path, total, apps }) => [path, total, apps.map((a) => `${a.name} ${a.workspace}`)])).toEqual([
    ["", 2, ["data/lake default", "network default"]],
    ["sandbox/", 2000, ["sandbox/pr-1999 default", "sandbox/pr-1998 default", "sandbox/pr-1997 default"]],
    ["shop", 2, ["shop default", "shop staging"]],
  ]);
});

test("apps of one name in two sources are not called workspaces", () => {
  const groups = groupApps([app("billing"), app("billing"), app("shop"), app("shop", "dev"), ...sandboxes], "");
  expect(groups.filter(({ ofWorkspaces }) => ofWorkspaces).map(({ path }) => path)).toEqual(["shop"]);
});

test("opening a group reaches every member, page by page", () => {
  const workspaces = Array.from({ length: 250 }, (_, n) => app("shop", `w${n}`));
  for (const [members, path] of [
    [sandboxes, "sandbox/"],
    [workspaces, "shop"],
  ] as const) {
    const groups = groupApps(
      [...members, app("shop-old")].filter((a) => isWithin(a, path)),
      path,
    );
    const pages = Array.from({ length: pageOfGroups(groups, 1).pages }, (_, n) => pageOfGroups(groups, n + 1));
    expect(pages.flatMap((page) => page.groups.flatMap((group) => group.apps))).toEqual(members);
  }
});

test("a numbered series is one group even with no folder in common, and takes in no other app", () => {
  const series = (nameOf: (n: number) => string) => Array.from({ length: 40 }, (_, n) => app(nameOf(n)));
  const members = {
    "ci/run*": series((n) => `ci/run${n}`),
    "pr-*": series((n) => `pr-${n}/web`),
    "shop-*": series((n) => `shop-a${n}f`),
  };
  const all = [...Object.values(members).flat(), app("shop-prod"), app("s3-logs"), app("ci/runners")];
  const open = (path: string) =>
    groupApps(
      all.filter((a) => isWithin(a, path)),
      path,
    );
  const totals = (path: string) => open(path).map((group) => `${group.path} ${group.total}`);
  expect(totals("")).toEqual([" 2", "ci/ 41", "pr-* 40", "shop-* 40"]);
  expect(totals("ci/")).toEqual([" 1", "ci/run* 40"]);
  for (const [path, apps] of Object.entries(members)) expect(open(path)).toEqual([{ path: "", total: 40, apps }]);
});
