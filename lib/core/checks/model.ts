/** The words of checks. The browser and the command import them too. */

export const checkStatuses = ["passed", "warned", "failed", "waived"] as const;
export type CheckStatus = (typeof checkStatuses)[number];

export const reportTools = ["conftest", "checkov", "trivy", "sarif", "infracost"] as const;

/** `opa` is the server's own run of STATEHOUSE_POLICIES. No upload can claim it. */
export const checkTools = [...reportTools, "opa"] as const;
export type CheckTool = (typeof checkTools)[number];

/** The name of that run. */
export const POLICY_CHECK = "policy";

/** Plain enough that two names cannot look alike, and that a name needs no escaping. */
export const CHECK_NAME = /^[a-z0-9][a-z0-9._-]{0,59}$/;
export const CHECK_NAME_RULE = "must be up to 60 lower-case letters, digits, dots, dashes and underscores";

/** One thing that a tool has against a plan. */
export interface CheckResult {
  /** Otherwise it is a warning. */
  failed: boolean;
  message: string;
  rule?: string;
  severity?: string;
  /** Only an address that the plan has. */
  address?: string;
  /** The plan leaves that resource as it is, so it has no row. */
  unchanged?: true;
  /** What the tool calls the resource, where that is no one address of the plan. */
  label?: string;
  /** Such as `main.tf:12`. */
  location?: string;
  /** The rule's documentation. */
  url?: string;
}

/** By how much a month's cost changes. */
export interface Cost {
  monthly: number;
  currency: string;
}

/** Stands for the currency of a check whose reports have several, and so no cost. */
export const MIXED_CURRENCIES = "mixed";

export interface CostDetail {
  /** A month's whole cost, without the plan and with it. */
  before?: number;
  after?: number;
  /** Those whose cost changes. */
  resources: { address?: string; label?: string; monthly: number }[];
  /** How many resources the tool has no price for, or prices by a usage that it was not given. */
  unpriced: number;
}

/** Such as "conftest failed, trivy passed". */
export function checksInWords(checks: readonly { name: string; status: CheckStatus }[]): string {
  return checks
    .map(({ name, status }) => `${name} ${status === "waived" ? "failed and is waived" : status}`)
    .join(", ");
}
