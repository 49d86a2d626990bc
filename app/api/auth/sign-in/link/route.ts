import { linkAnswers, redeemLink } from "@/lib/admin/people/links";
import { authEndpoint } from "@/lib/server/routes/auth-endpoint";

export const POST = authEndpoint(async ({ visit, body, welcome }) =>
  welcome(await redeemLink(visit, await body(linkAnswers))),
);
