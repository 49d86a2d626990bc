/** Terraform checks a state against the digest in its own lock table, which need not be the source's. */
import type { TableAdvice } from "../port/locks";
import type { S3Settings } from "./settings";

/** A table may be given by its ARN. */
function bareName(table: string): string {
  return table.replace(/^arn:.*?:table\//, "");
}

export function tableAdvice({ bucket, lockTable, inConfigFile }: S3Settings): TableAdvice {
  const setting = inConfigFile ? "this source's `lockTable` in the config file" : "STATEHOUSE_LOCK_TABLE";
  const ours = lockTable && bareName(lockTable.name);
  return {
    whyLacking(named) {
      if (bareName(named) === ours) return undefined;
      const has = ours ? `uses ${ours} for this bucket` : "has no table for this bucket";
      return `It locks with the DynamoDB table ${named}, and Statehouse ${has}. Set ${setting} to ${named}, and restart.`;
    },
    ifUnknown: (key) =>
      `If its backend has ${ours ? `a dynamodb_table other than ${ours}` : "a dynamodb_table"}, set ${setting} to it first. Or delete the item ${bucket}/${key}-md5 from that table afterwards.`,
  };
}
