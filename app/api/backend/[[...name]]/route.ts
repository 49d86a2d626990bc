import { currentRuntime } from "@/lib/platform/runtime/runtime";
import { handleBackendRequest } from "@/lib/server/routes/backend-protocol";

function handle(request: Request): Promise<Response> {
  return handleBackendRequest(currentRuntime(), request);
}

export const GET = handle;
export const POST = handle;
export const PUT = handle;
export const DELETE = handle;
