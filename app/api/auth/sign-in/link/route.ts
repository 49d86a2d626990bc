import { authEndpoint } from "@/lib/auth/endpoint";
import { linkAnswers, redeemLink } from "@/lib/people/links";

export const POST = authEndpoint(async ({ visit, body, welcome }) =>
  welcome(await redeemLink(visit, await body(linkAnswers))),
);
