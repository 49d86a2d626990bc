import { clientFile } from "@/lib/server/routes/client-file";

export const dynamic = "force-dynamic";

export const GET = clientFile("statehouse.mjs", "text/javascript");
