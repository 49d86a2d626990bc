import { route } from "@/lib/http/route";
import { ServiceError } from "@/lib/runtime/errors";

const missing = route({ summary: "Any other address", internal: true }, async () => {
  throw new ServiceError("not-found", "There is no such route. /api/openapi.json lists them.");
});

export { missing as DELETE, missing as GET, missing as PATCH, missing as POST, missing as PUT };
