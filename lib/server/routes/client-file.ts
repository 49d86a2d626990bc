import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { attachment } from "@/lib/platform/http/attachment";
import { errorResponse } from "@/lib/platform/http/responses";
import { currentRuntime } from "@/lib/platform/runtime/runtime";

/** Serves a file of the client that was built with this server. It needs no sign-in: a job signs in by running it. */
export function clientFile(name: string, type: string): () => Promise<Response> {
  return async () => {
    const runtime = currentRuntime();
    try {
      const bytes = await readFile(join(/* turbopackIgnore: true */ runtime.distDirectory, "client", name));
      return attachment(name, `${type}; charset=utf-8`, bytes);
    } catch (error) {
      return errorResponse(runtime, error);
    }
  };
}
