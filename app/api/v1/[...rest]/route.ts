import { ServiceError } from "@/lib/platform/process/errors";
import { emptyAnswer } from "@/lib/server/routes/answer";
import { route } from "@/lib/server/routes/route";

const missing = route({ summary: "Any other address", internal: true, response: emptyAnswer }, async () => {
  throw new ServiceError("not-found", "There is no such route. /api/openapi.json lists them.");
});

export { missing as DELETE, missing as GET, missing as PATCH, missing as POST, missing as PUT };
