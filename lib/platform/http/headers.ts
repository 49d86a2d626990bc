/** Set by the server for the web app. Whatever a client sends under this prefix is dropped. */
export const INTERNAL_PREFIX = "x-statehouse-internal-";

export const CLIENT_HEADER = `${INTERNAL_PREFIX}client`;

/** The path and query, which a page cannot otherwise learn. */
export const PATH_HEADER = `${INTERNAL_PREFIX}path`;

/** Next.js rejects LOCK and UNLOCK, so they arrive as POST with the real method here. */
export const METHOD_HEADER = `${INTERNAL_PREFIX}method`;
