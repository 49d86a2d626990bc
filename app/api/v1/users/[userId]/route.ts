import { getUser, personJson } from "@/lib/admin/people/directory";
import { updateUser, userChanges } from "@/lib/admin/people/users";
import { route } from "@/lib/server/routes/route";

export const GET = route({ summary: "Get a person", response: personJson }, ({ context, param }) =>
  getUser(context, param("userId")),
);

export const PATCH = route(
  { summary: "Change a person's name, role or permissions, or disable them", body: userChanges, response: personJson },
  async ({ context, param, body }) => {
    await updateUser(context, param("userId"), body);
    return getUser(context, param("userId"));
  },
);
