import type { Check, StateHeader } from "@/lib/core/terraform/model";
import type { Notice } from "./model";

type Side = Partial<StateHeader> & { checks?: Check[] };

export function stateNotices(before: Side, after: Side, contentChanged: boolean): Notice[] {
  const notices: Notice[] = [];
  const [from, to] = [before.serial ?? undefined, after.serial ?? undefined];
  const serials = from !== undefined && to !== undefined;
  if (before.lineage && after.lineage && before.lineage !== after.lineage) {
    const message = "The lineage differs: these are two unrelated states, not two versions of one.";
    notices.push({ level: "warning", code: "lineage-changed", message });
  } else if (serials && to < from) {
    const message = `The serial goes backwards, from ${from} to ${to}: the second state is the older one.`;
    notices.push({ level: "warning", code: "serial-backwards", message });
  } else if (serials && to === from && contentChanged) {
    const message = `Both states have serial ${to} but their content differs. Terraform raises the serial with each change.`;
    notices.push({ level: "warning", code: "same-serial", message });
  }
  if (before.terraformVersion && after.terraformVersion && before.terraformVersion !== after.terraformVersion) {
    const message = `Written by version ${after.terraformVersion}; before, by ${before.terraformVersion}.`;
    notices.push({ level: "info", code: "tool-version", message });
  }
  if (before.encrypted !== undefined && after.encrypted !== undefined && before.encrypted !== after.encrypted) {
    const message = after.encrypted ? "The state is now encrypted." : "The state is no longer encrypted.";
    notices.push({ level: after.encrypted ? "info" : "warning", code: "encryption", message });
  }
  if (before.checks && after.checks) notices.push(...checkNotices(before.checks, after.checks));
  if (!contentChanged && serials && from !== to) {
    const message = notices.every(({ code }) => code === "serial-backwards")
      ? `Only the serial changed, from ${from} to ${to}.`
      : `No resource or output changed. The serial went from ${from} to ${to}.`;
    notices.push({ level: "info", code: "serial-only", message });
  }
  return notices;
}

export function isFailing(check: Check): boolean {
  return check.status === "fail" || check.status === "error";
}

export function failingCheck({ address, problems }: Check): Notice {
  const message = `The check on ${address} fails${problems.length > 0 ? `: ${problems.join(" ")}` : "."}`;
  return { level: "warning", code: "check-failing", message };
}

export function checkNotices(before: Check[], after: Check[]): Notice[] {
  const failed = new Set(before.filter(isFailing).map(({ address }) => address));
  return after.flatMap((check): Notice[] => {
    if (isFailing(check)) return failed.has(check.address) ? [] : [failingCheck(check)];
    if (check.status !== "pass" || !failed.has(check.address)) return [];
    return [{ level: "info", code: "check-passing", message: `The check on ${check.address} passes again.` }];
  });
}
