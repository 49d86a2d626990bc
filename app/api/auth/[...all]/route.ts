import { authEndpoint, noSuchEndpoint } from "@/lib/server/routes/auth-endpoint";

const refuse = authEndpoint(() => Promise.reject(noSuchEndpoint()));

export { refuse as DELETE, refuse as GET, refuse as PATCH, refuse as POST, refuse as PUT };
