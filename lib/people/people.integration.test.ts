import { expect, test } from "vitest";
import { PASSWORD } from "@/e2e/harness/installation";
import { startRuntime } from "@/e2e/harness/runtime";
import { actorOfToken, authenticate } from "@/lib/auth/authenticate";
import { signInWithPassword } from "@/lib/auth/passwords";
import { sessionCookie } from "@/lib/auth/sessions";
import { createToken } from "@/lib/tokens/service";

test("a session's cookie and a token name their holders", async () => {
  const t = await startRuntime({ STATEHOUSE_LOG_LEVEL: "info" });
  await t.person("viewer");
  const s = await signInWithPassword(t.admin, { email: "viewer@example.com", password: PASSWORD });
  const cookie = (await sessionCookie(t.runtime, new Headers(), s)).split(";")[0]!;
  expect((await authenticate(t.runtime, new Headers({ cookie })))?.actor.role).toBe("viewer");
  const { token } = await createToken(t.admin, { name: "ci", scopes: ["plan:submit"] });
  expect((await actorOfToken(t.runtime, token))?.role).toBe("reviewer");
  await t.close();
}, 100000);
