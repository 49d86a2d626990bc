/** Recognises a report by what it holds, and reduces it. The command and the server both read with this. */
import { fileText, withoutWrapperLines } from "@/lib/core/terraform/bytes";
import { isCrowded, tooManyValues } from "@/lib/core/terraform/exact-json";
import { UnreadableError } from "@/lib/core/terraform/unreadable";
import { CHECK_NAME, CHECK_NAME_RULE, POLICY_CHECK } from "../model";
import { MAX_CLAIMS, MAX_REPORT_BYTES, type Report, reportSchema, shaped } from "../report";
import { readCheckov } from "./checkov";
import { readConftest } from "./conftest";
import { readInfracost } from "./infracost";
import { readSarif } from "./sarif";
import { readTrivy } from "./trivy";

const KINDS = "Attach the JSON of conftest, checkov, trivy or Infracost, or SARIF.";

function parse(bytes: Uint8Array): unknown {
  const text = bytes.length > MAX_REPORT_BYTES ? undefined : withoutWrapperLines(fileText(bytes).text);
  if (text === undefined || text.length > MAX_REPORT_BYTES) {
    const message = `The report is over the limit of ${MAX_REPORT_BYTES / 1024 / 1024} MB. Leave out the checks that passed.`;
    throw new UnreadableError("too-large", message);
  }
  if (text === "") throw new UnreadableError("empty", "The report is empty. See why its tool wrote nothing.");
  if (isCrowded(text)) throw tooManyValues();
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the file.
    throw new UnreadableError("not-json", `The report is not one whole JSON document. ${KINDS}`);
  }
}

function has(value: unknown, ...fields: string[]): boolean {
  return typeof value === "object" && value !== null && fields.some((field) => field in value);
}

function nameOfTool(tool = ""): string {
  const name = (tool.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 60);
  return name === "" || name === POLICY_CHECK ? "sarif" : name;
}

function recognise(document: unknown): Report {
  const first: unknown = Array.isArray(document) ? document[0] : document;
  if (has(document, "parts")) return shaped(reportSchema, document, "a report from `plan submit`");
  if (has(document, "runs")) {
    const { tool, parts } = readSarif(document);
    return { tool: "sarif", name: nameOfTool(tool), parts };
  }
  if (has(document, "projects")) return { tool: "infracost", name: "infracost", parts: readInfracost(document) };
  if (has(document, "SchemaVersion", "ArtifactName"))
    return { tool: "trivy", name: "trivy", parts: readTrivy(document) };
  if (has(first, "check_type", "checkov_version"))
    return { tool: "checkov", name: "checkov", parts: readCheckov(document) };
  if (Array.isArray(document) && document.every((run) => has(run, "namespace", "successes", "failures", "warnings")))
    return { tool: "conftest", name: "conftest", parts: readConftest(document) };
  const what = has(document, "format_version", "terraform_version") ? "a plan or a state" : "JSON of an unknown kind";
  throw new UnreadableError("wrong-kind", `This is ${what}, not a report. ${KINDS}`);
}

function requireUsable(name: string): void {
  if (!CHECK_NAME.test(name)) throw new UnreadableError("malformed", `A check's name ${CHECK_NAME_RULE}.`);
  if (name === POLICY_CHECK)
    throw new UnreadableError("malformed", `The name ${name} is kept for the server's own policies. Choose another.`);
}

/** Throws `UnreadableError`, which never quotes the file. */
export function readReport(bytes: Uint8Array, name?: string): Report {
  const report = recognise(parse(bytes));
  if (name !== undefined) report.name = name.toLowerCase();
  requireUsable(report.name);
  if (report.parts.reduce((sum, { claims }) => sum + claims.length, 0) > MAX_CLAIMS)
    throw new UnreadableError("too-large", "The report has over 200,000 results. Run fewer rules, or split the plan.");
  return report;
}
