/** S3 lists keys by their UTF-8 bytes, which is not the order of JavaScript's `<`. */
export function compareKeys(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}
