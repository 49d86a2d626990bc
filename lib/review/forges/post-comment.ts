/** Keeps a subject's one comment. */
import { eq } from "drizzle-orm";
import { repositoryKey } from "@/lib/core/repository/address";
import type { Database } from "@/lib/platform/db/database";
import { derivedId, randomId } from "@/lib/platform/runtime/ids";
import { isRefusal } from "./clients/errors";
import type { Comment, RepositoryClient } from "./clients/model";
import { fitComment } from "./fit";
import type { OpenRepository } from "./open";
import { type PostedComment, type Publication, publications } from "./tables";

async function edited(client: RepositoryClient, pullRequest: number, comment: Comment): Promise<boolean> {
  try {
    return await client.editComment(pullRequest, comment);
  } catch (error) {
    // Written with an earlier token, by another account.
    if (isRefusal(error, 403)) return false;
    throw error;
  }
}

export async function postComment(
  db: Database,
  { url, driver, client }: OpenRepository,
  publication: Publication,
): Promise<void> {
  const { subject, pullRequest, comment, postedComment } = publication;
  if (pullRequest === null || !comment) return;
  const place = `${repositoryKey(url)}#${pullRequest}`;
  const before = postedComment?.place === place ? postedComment : undefined;
  const digest = derivedId(comment);
  if (before?.digest === digest) return;

  const bodyWith = (marker: string): string => fitComment(`${marker}\n\n${comment}`, driver.commentLimit);
  const record = async (posted: Omit<PostedComment, "place">): Promise<void> => {
    await db
      .update(publications)
      .set({ postedComment: { place, ...posted } })
      .where(eq(publications.subject, subject));
  };

  if (before) {
    const { marker } = before;
    const id = before.id ?? (await client.comments(pullRequest)).find(({ body }) => body.startsWith(marker))?.id;
    if (id) {
      await record({ marker, id, digest: null });
      if (await edited(client, pullRequest, { id, body: bodyWith(marker) })) return record({ marker, id, digest });
    }
  }

  // Connecting a forge must not write to everyone who ever had a pull request merged.
  const state = (await client.pullRequest(pullRequest))?.state;
  if (state === "merged" || state === "closed") return;
  // Not to be guessed, or someone's own comment could be made to pass for ours.
  const marker = before?.id === null ? before.marker : `<!-- statehouse ${randomId()} -->`;
  await record({ marker, id: null, digest: null });
  await record({ marker, id: await client.addComment(pullRequest, bodyWith(marker)), digest });
}
