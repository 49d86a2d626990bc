/** Failed password attempts, kept in the database so that replicas count together. */
import { createHmac } from "node:crypto";
import { and, eq, gt, lte, or } from "drizzle-orm";
import type { Database, Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { failedAttempts } from "./tables";

export const WINDOW_MS = 15 * 60_000;

/** The first is the lowest, so that a stranger at one address cannot lock a person out everywhere. */
export const attemptLimits = { accountAtAddress: 10, account: 30, address: 100 };

export interface Attempt {
  account: string;
  address: string;
}

/** One IPv6 customer has a whole /64. */
export function networkOf(ip: string | null): string {
  if (!ip?.includes(":")) return ip ?? "";
  const [head = [], tail = []] = ip.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => "0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}

export function attemptOf(runtime: Runtime, email: string, ip: string | null): Attempt {
  const account = createHmac("sha256", runtime.hashKey).update(`sign-in ${email}`).digest("hex");
  return { account, address: networkOf(ip) };
}

export async function isLimited(db: Database | Transaction, { account, address }: Attempt): Promise<boolean> {
  const recent = await db
    .select()
    .from(failedAttempts)
    .where(
      and(
        gt(failedAttempts.at, new Date(Date.now() - WINDOW_MS)),
        or(eq(failedAttempts.account, account), eq(failedAttempts.address, address)),
      ),
    );
  const atAccount = recent.filter((failure) => failure.account === account);
  return (
    atAccount.length >= attemptLimits.account ||
    atAccount.filter((failure) => failure.address === address).length >= attemptLimits.accountAtAddress ||
    recent.filter((failure) => failure.address === address).length >= attemptLimits.address
  );
}

export async function countFailure(tx: Transaction, attempt: Attempt): Promise<void> {
  await tx.delete(failedAttempts).where(lte(failedAttempts.at, new Date(Date.now() - WINDOW_MS)));
  await tx.insert(failedAttempts).values({ ...attempt, at: new Date() });
}

/** Without an address, those from everywhere. */
export async function forgetFailures(tx: Transaction, account: string, address?: string): Promise<void> {
  const from = address === undefined ? undefined : eq(failedAttempts.address, address);
  await tx.delete(failedAttempts).where(and(eq(failedAttempts.account, account), from));
}
