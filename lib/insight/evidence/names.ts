/** The files of the download, for what writes it and what checks it. */
export const FILES = {
  changes: "changes.csv",
  access: "access.csv",
  rules: "rules.csv",
  periodLog: "log.csv",
  wholeLog: "log.jsonl",
  verification: "verification.json",
  readme: "README.txt",
  checksums: "SHA256SUMS",
} as const;
