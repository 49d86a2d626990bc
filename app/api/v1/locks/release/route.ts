import { route } from "@/lib/server/routes/route";
import { releasedSchema, releaseLock, releaseRequest } from "@/lib/state/locks/service";

export const POST = route(
  { summary: "Release a stuck lock, if its id is still the one given", body: releaseRequest, response: releasedSchema },
  ({ context, body }) => releaseLock(context, body),
);
