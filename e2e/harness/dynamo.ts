import { CreateTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { clientOptions, DEFAULT_PATIENCE } from "@/lib/platform/storage/s3/connection";
import { startProcess, startServer, toolPath } from "./tools";

/** Fits `lockTable` in S3Settings and in createProject. */
export interface LockTableSettings {
  name: string;
  endpoint: string;
  region: string;
}

export interface Dynamo {
  lockTable: LockTableSettings;
  stop(): Promise<void>;
}

/** moto, with an empty lock table. It accepts any credentials. */
export async function startDynamo(): Promise<Dynamo> {
  const tableAt = (port: number): LockTableSettings => ({
    name: "terraform-locks",
    endpoint: `http://127.0.0.1:${port}`,
    region: "us-east-1",
  });
  const server = await startServer(
    (port) => startProcess(toolPath("moto"), ["--host", "127.0.0.1", "--port", String(port)]),
    (port) => createTable(tableAt(port)),
  );
  return { lockTable: tableAt(server.port), stop: () => server.stop() };
}

async function createTable(table: LockTableSettings): Promise<void> {
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const client = new DynamoDBClient(clientOptions({ ...table, credentials }, { ...DEFAULT_PATIENCE, stallMs: 90_000 }));
  try {
    await client.send(
      new CreateTableCommand({
        TableName: table.name,
        KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
        AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
        BillingMode: "PAY_PER_REQUEST",
      }),
    );
  } finally {
    client.destroy();
  }
}
