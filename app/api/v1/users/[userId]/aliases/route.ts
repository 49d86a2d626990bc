import * as z from "zod";
import { handle } from "@/lib/access/auth/schemas";
import { getUser, personJson } from "@/lib/admin/people/directory";
import { addAlias } from "@/lib/admin/people/users";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "Say that an email address or a forge login is this person's",
    body: z.object({ alias: handle }),
    response: personJson,
  },
  async ({ context, param, body }) => {
    await addAlias(context, param("userId"), body.alias);
    return getUser(context, param("userId"));
  },
);
