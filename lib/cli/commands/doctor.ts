import { checkDatabase } from "@/lib/admin/doctor/check-database";
import { checkPolicies } from "@/lib/admin/doctor/check-policies";
import { checkSource } from "@/lib/admin/doctor/check-source";
import type { Diagnosis } from "@/lib/admin/doctor/diagnosis";
import { checkMail } from "@/lib/admin/mail/diagnose";
import { visible } from "@/lib/core/report/lines";
import { openSource } from "@/lib/platform/storage/open";
import { withQuotes } from "../support/quotes";
import { readCheckedSettings } from "../support/settings";

export async function runDoctor({ json }: { json?: boolean }): Promise<number> {
  const settings = readCheckedSettings(process.env);
  const checks: Diagnosis[] = [
    { subject: "settings", level: "ok", message: `The public address is ${settings.url}.` },
    await checkDatabase(settings),
    await checkMail(settings),
    ...(await checkPolicies(settings)),
  ];
  for (const source of settings.sources.map(openSource))
    checks.push(...(await checkSource(source).finally(source.close)));
  const failed = checks.filter(({ level }) => level === "failed").length;
  const lines = [
    ...checks.map(
      ({ level, subject, message }) => `${level.padEnd(7)}  ${visible(`${subject}: ${withQuotes(message)}`)}`,
    ),
    "",
    failed > 0
      ? `Checks that failed: ${failed}.`
      : "Statehouse can run. Writing a state, which only rollback, import and the HTTP backend do, was not tried.",
  ];
  process.stdout.write(`${json ? JSON.stringify({ ok: failed === 0, checks }, null, 2) : lines.join("\n")}\n`);
  return failed > 0 ? 1 : 0;
}
