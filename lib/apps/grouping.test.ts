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
