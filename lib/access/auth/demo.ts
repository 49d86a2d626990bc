import { eq } from "drizzle-orm";
import type { Role } from "@/lib/core/permissions/access";
import { LOCAL_HEADER } from "@/lib/platform/http/client-headers";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Settings } from "@/lib/platform/settings/settings";
import { peopleTransaction } from "./people-transaction";
import type { Visit } from "./refused-credentials";
import { type SignedIn, startSession } from "./sessions";
import { users } from "./tables";

export function offersDemoSignIn(settings: Settings, headers: Headers): boolean {
  return settings.demo && headers.has(LOCAL_HEADER);
}

/** Check `offersDemoSignIn` first. */
export function signInToDemo(visit: Visit, role: Role): Promise<SignedIn> {
  const email = `${role}@example.com`;
  return peopleTransaction(visit.runtime, async (tx) => {
    const [user] = await tx.select().from(users).where(eq(users.email, email));
    if (!user || user.disabledAt)
      throw new ServiceError("conflict", `${email} is disabled or missing. Choose another role.`);
    return startSession(tx, visit, user, "demo");
  });
}
