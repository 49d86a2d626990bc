import * as z from "zod";

const account = z.object({ id: z.string(), name: z.string(), email: z.string() });

const authorSchema = z.object({
  name: z.string().nullable().describe("An email address or a login. Null where a token named nobody."),
  vouched: z
    .boolean()
    .describe("The forge says that they opened the pull request. Otherwise it is the submitter's word."),
  accounts: z.array(account).describe("Whose it is. Empty if it matches no account."),
  tokenOwner: account.nullable().describe("Who counts as an author meanwhile, because their token submitted it."),
});

export type Author = z.infer<typeof authorSchema>;

export const authorsField = { authors: z.array(authorSchema).describe("Of this revision, the main one first.") };
