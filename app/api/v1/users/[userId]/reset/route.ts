import * as z from "zod";
import { route } from "@/lib/http/route";
import { issuedLink } from "@/lib/people/links";
import { resetUser } from "@/lib/people/users";

export const POST = route(
  {
    summary: "End a person's sessions and password, and get a link for a new one",
    response: z.object({ link: issuedLink.optional() }),
  },
  ({ context, param }) => resetUser(context, param("userId")),
);
