/** An error's digest is all of it that reaches the error page. Safe to import in a browser. */
export const DATABASE_UNAVAILABLE = "database-unavailable";
