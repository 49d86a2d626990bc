/** Arranges apps so that thousands of sandboxes take a few lines, and the ten that matter stay in view. */
import { groupBy } from "@/lib/core/lists/group-by";

export interface Groupable {
  name: string;
  workspace: string;
  changedAt: Date | null;
}

export interface AppGroup<T> {
  /**
   * A folder ending in `/`, a numbered series ending in `*`, a name that several apps or workspaces share, or
   * empty for the apps that stand alone.
   */
  path: string;
  /** They are the workspaces of one app, and not merely apps of one name. */
  ofWorkspaces?: boolean;
  total: number;
  apps: T[];
}

const SHOWN_WHOLE = 12;
const SHOWN_OF_MANY = 3;
const FEWEST_IN_SERIES = 25;
const ROWS_PER_PAGE = 60;

const collator = new Intl.Collator("en", { numeric: true });

function byName(a: Groupable, b: Groupable): number {
  const rank = (app: Groupable): number => (app.workspace === "default" ? 0 : 1);
  return collator.compare(a.name, b.name) || rank(a) - rank(b) || collator.compare(a.workspace, b.workspace);
}

function newestFirst(a: Groupable, b: Groupable): number {
  return (b.changedAt?.getTime() ?? 0) - (a.changedAt?.getTime() ?? 0);
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** `shop-pr-*` for `shop-pr-41` and `shop-pr-a3f9/web`: the words before the first that holds a digit. */
function seriesOf(name: string, folder: string): string | undefined {
  const [step = ""] = name.slice(folder.length).split("/");
  const lead = /^\D*(?=\d)/.exec(step)?.[0];
  return lead === undefined ? undefined : `${folder}${/^.*[-_.]/.exec(lead)?.[0] ?? lead}*`;
}

export function isWithin(app: Groupable, path: string): boolean {
  const folder = folderOf(path);
  if (app.name.startsWith(folder) && seriesOf(app.name, folder) === path) return true;
  return path === "" || path.endsWith("/") ? app.name.startsWith(path) : app.name === path;
}

/** Groups one level below `path`. A large group shows only its most urgent apps, and then its most recently changed. */
export function groupApps<T extends Groupable>(
  apps: readonly T[],
  path: string,
  urgency: (app: T) => number = () => 0,
): AppGroup<T>[] {
  const folder = folderOf(path);
  const stepOf = ({ name }: T): string => name.slice(0, name.indexOf("/", folder.length) + 1) || name;
  const series = groupBy(new Set(apps.map(stepOf)), (step) => seriesOf(step, folder));
  // A folder that holds one series and nothing else has nothing to bury.
  const mixed = series.size > 1 || apps.some(({ name }) => seriesOf(name, folder) === undefined);
  const byPath = groupBy(apps, (app) => {
    const own = seriesOf(app.name, folder);
    return mixed && own && (series.get(own)?.length ?? 0) >= FEWEST_IN_SERIES ? own : stepOf(app);
  });
  const alone: T[] = [];
  const groups: AppGroup<T>[] = [];
  for (const [groupPath, members] of byPath) {
    if (members.length === 1 || groupPath === path) {
      for (const member of members) alone.push(member);
      continue;
    }
    const shown =
      members.length > SHOWN_WHOLE
        ? members.toSorted((a, b) => urgency(b) - urgency(a) || newestFirst(a, b)).slice(0, SHOWN_OF_MANY)
        : members.toSorted(byName);
    const ofWorkspaces =
      members.every(({ name }) => name === groupPath) &&
      new Set(members.map(({ workspace }) => workspace)).size === members.length;
    groups.push({ path: groupPath, ofWorkspaces, total: members.length, apps: shown });
  }
  groups.sort((a, b) => collator.compare(a.path, b.path));
  return [...ungrouped(alone), ...groups];
}

export function ungrouped<T extends Groupable>(apps: readonly T[]): AppGroup<T>[] {
  return apps.length > 0 ? [{ path: "", total: apps.length, apps: apps.toSorted(byName) }] : [];
}

/** Pages count from 1. */
export function pageOfGroups<T>(
  groups: readonly AppGroup<T>[],
  page: number,
): { groups: AppGroup<T>[]; pages: number } {
  let start = (page - 1) * ROWS_PER_PAGE;
  let rows = 0;
  const visible = groups.flatMap((group) => {
    const apps = group.apps.slice(Math.max(0, start), Math.max(0, start + ROWS_PER_PAGE));
    start -= group.apps.length;
    rows += group.apps.length;
    return apps.length > 0 ? [{ ...group, apps }] : [];
  });
  return { groups: visible, pages: Math.ceil(rows / ROWS_PER_PAGE) };
}
