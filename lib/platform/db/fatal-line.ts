/** The message of a line of PostgreSQL's log that ends the server. Other lines may quote users' text, so it is anchored. */
export function fatalCause(line: string): string | undefined {
  return /^(?:\d[\d:. -]+\S* \[\d+\] )?(?:PANIC|FATAL): {2}(.*)/.exec(line)?.[1];
}
