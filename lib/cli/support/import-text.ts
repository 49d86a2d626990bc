/** An import's report, for a terminal. */

import { visible } from "@/lib/core/report/lines";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { AppReport, Report } from "@/lib/writes/import/directory";
import type { ImportResult } from "@/lib/writes/import/model";

const VERBS = { imported: "imported to", "would-import": "would be imported to", present: "is already in" };

function print(lines: string[]): string {
  return `${lines.map((line) => visible(line).trimEnd()).join("\n")}\n`;
}

function blockLines({ http, ...own }: ImportResult["blocks"]): string[] {
  const [type = ""] = Object.keys(own);
  const [direct, workspace] = [own[type], own[`${type}Workspace`]];
  const section = (title: string, block: string | undefined): string[] =>
    block ? ["", `  # ${title}`, ...block.split("\n").map((line) => `  ${line}`)] : [];
  return [
    ...section(`Straight to the bucket${workspace ? `, in workspace ${workspace}` : ""}:`, direct),
    ...section(`${direct ? "Or through" : "Through"} Statehouse, with a token in TF_HTTP_PASSWORD:`, http),
  ];
}

export function appText(app: AppReport): string {
  const label = appLabel({ ...app, qualifier: null });
  if (app.status === "failed") return print([`${label}: ${app.path} was NOT imported. ${app.error}`, ""]);
  return print([
    `${label}: ${app.path} ${VERBS[app.status]} ${app.source} as ${app.key}`,
    ...app.stored.map(({ path, serial }) => `  serial ${serial ?? "unknown"}  ${path}`),
    ...app.notes.map((note) => `  Note: ${note}`),
    ...blockLines(app.blocks),
    "",
  ]);
}

export function summaryText({ apps, skipped, dryRun }: Report): string {
  const count = (status: AppReport["status"]): number => apps.filter((app) => app.status === status).length;
  const done = dryRun ? `Dry run: ${count("would-import")} to import` : `${count("imported")} imported`;
  const lines = skipped.map(({ path, reason }) => `Skipped ${path}. ${reason}`);
  lines.push(`${done}, ${count("present")} already there, ${count("failed")} failed, ${skipped.length} skipped.`);
  if (count("imported") > 0) {
    lines.push(
      "The local files are untouched. For each app that was imported: select the default workspace, move its local",
      "state files away, add its backend block, run `terraform init`, and check that `terraform plan` shows no changes.",
    );
  }
  return print(lines);
}
