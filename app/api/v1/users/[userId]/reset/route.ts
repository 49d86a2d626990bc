import * as z from "zod";
import { issuedLink } from "@/lib/admin/people/links";
import { resetUser } from "@/lib/admin/people/reset";
import { route } from "@/lib/server/routes/route";

export const POST = route(
  {
    summary: "End a person's sessions and password, and get a link for a new one",
    response: z.object({
      link: issuedLink.optional().describe("None where they must come back through single sign-on."),
    }),
  },
  ({ context, param }) => resetUser(context, param("userId")),
);
