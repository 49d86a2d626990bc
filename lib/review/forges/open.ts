import { and, eq, gt, sql } from "drizzle-orm";
import type { ForgeKind } from "@/lib/core/repository/kinds";
import { forgeRoot, type Located } from "@/lib/core/repository/locate";
import { inSeconds } from "@/lib/platform/db/columns";
import { unseal } from "@/lib/platform/runtime/keys";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { azureDevOps } from "./clients/azure-devops";
import type { Driver } from "./clients/driver";
import { ForgeError } from "./clients/errors";
import { gitea } from "./clients/gitea";
import { github } from "./clients/github";
import { gitlab } from "./clients/gitlab";
import { type Call, createCall, type Throttle } from "./clients/http";
import type { RepositoryClient } from "./clients/model";
import { type Forge, forges } from "./tables";

const drivers: Record<ForgeKind, Driver> = { github, gitlab, gitea, "azure-devops": azureDevOps };

export interface OpenRepository {
  /** Its web address. */
  url: string;
  driver: Driver;
  client: RepositoryClient;
}

export const isPaused = gt(forges.pausedUntil, sql`now()`);

function throttleOf({ db }: Runtime, { id, url }: Forge): Throttle {
  return {
    async check() {
      const [paused] = await db
        .select({ until: forges.pausedUntil })
        .from(forges)
        .where(and(eq(forges.id, id), isPaused));
      if (!paused?.until) return;
      const time = paused.until.toISOString().slice(11, 19);
      throw new ForgeError(`${new URL(url).host} is limiting requests until ${time} UTC.`, 429, true);
    },
    async pause(seconds) {
      const pausedUntil = sql`greatest(${forges.pausedUntil}, ${inSeconds(seconds)})`;
      await db.update(forges).set({ pausedUntil }).where(eq(forges.id, id));
    },
  };
}

function callOf(runtime: Runtime, forge: Forge): Call {
  const token = unseal(forge.sealedToken, runtime.hashKey)?.toString();
  if (!token) throw new ForgeError("The token cannot be decrypted. Replace it in Settings → Forges.", 401);
  return createCall(drivers[forge.kind].endpoint(forgeRoot(forge), token), token, throttleOf(runtime, forge));
}

export function accountOf(runtime: Runtime, forge: Forge): Promise<string | null> {
  return drivers[forge.kind].account(callOf(runtime, forge));
}

export function openRepository(runtime: Runtime, { forge, path, url }: Located<Forge>): OpenRepository {
  const driver = drivers[forge.kind];
  return { url, driver, client: driver.repository(callOf(runtime, forge), path, url) };
}
