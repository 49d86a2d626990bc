import { compactSchemas, SchemaError } from "@/lib/core/providers/compact";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { type SchemaSummary, summariseSchemas } from "@/lib/core/providers/summary";
import { entriesIn, unpack } from "@/lib/core/providers/table";
import type { FactView } from "@/lib/core/secrets/fact-table";
import { type NewFact, NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { declareSecret } from "@/lib/core/secrets/typed";
import { toText } from "@/lib/core/text/decode";
import { ServiceError } from "@/lib/platform/process/errors";
import { defineTasks, maskingContext, type TaskTools } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";

function factsOfSecret({ text, facts }: { text: string; facts: FactView }, tools: TaskTools): NewFact[] {
  return declareSecret(text, maskingContext(tools, { ...NO_KNOWLEDGE, facts })).facts;
}

/** The addresses of the stored instances in which the text can be read. */
function holdersOf({ text, bodies }: { text: string; bodies: string[] }): string[] {
  const written = JSON.stringify(text).slice(1, -1);
  return bodies.filter((body) => body.includes(written)).map((body) => parseInstance(body).address);
}

export interface UploadedSchema extends SchemaSummary {
  compact: string;
  typeNames: string[];
}

const LONGEST_ADDRESS = 300;

function readSchemas(bytes: Uint8Array): ProviderSchema[] {
  try {
    const schemas = compactSchemas(JSON.parse(toText(bytes)));
    if (schemas.every(({ address }) => address.length <= LONGEST_ADDRESS && /^[\p{L}\p{N}_.:/-]+$/u.test(address)))
      return schemas;
    throw new SchemaError('a key in "provider_schemas" is not a provider\'s address');
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof SchemaError)) throw error;
    // A parser's message quotes the text, and the file may be a state that was chosen by mistake.
    const fault = error instanceof SchemaError ? error.message : "it is not JSON";
    throw new ServiceError(
      "invalid",
      `This is not a provider schema: ${fault}. Make one with \`terraform providers schema -json\`.`,
    );
  }
}

function compactUpload(bytes: Uint8Array): UploadedSchema[] {
  return readSchemas(bytes).flatMap((schema) => {
    const names = [schema.secrets, ...schema.shapes.map(unpack)].flatMap(entriesIn).map(([type]) => type);
    const stored = { compact: JSON.stringify(schema), typeNames: [...new Set(names)] };
    return summariseSchemas([schema]).map((summary) => ({ ...summary, ...stored }));
  });
}

export const controlTasks = defineTasks({ factsOfSecret, holdersOf, compactUpload });
