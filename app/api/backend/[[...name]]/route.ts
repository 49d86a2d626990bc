import { handleBackendRequest } from "@/lib/backend/protocol";
import { currentRuntime } from "@/lib/runtime/runtime";

function handle(request: Request): Promise<Response> {
  return handleBackendRequest(currentRuntime(), request);
}

export const GET = handle;
export const POST = handle;
export const PUT = handle;
export const DELETE = handle;
