import { authOf } from "@/lib/auth/better-auth";
import { currentRuntime } from "@/lib/runtime/runtime";

function handle(request: Request): Promise<Response> {
  return authOf(currentRuntime()).handler(request);
}

export { handle as GET, handle as POST };
