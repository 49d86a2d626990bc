import { OWN_ORDER, type ProviderSchema, type Secrets, type Shape, type Shapes } from "./model";
import { entriesIn, unpack } from "./table";

export interface SchemaSummary {
  address: string;
  /** A resource and a data source of one name count once. */
  types: number;
  sensitivePaths: number;
  sets: number;
}

function setsIn(shapes: Shape | Shapes): number {
  let sets = 0;
  for (const [step, shape] of Object.entries(shapes))
    sets += step === OWN_ORDER ? Number(shape === "set") : setsIn(shape as Shape);
  return sets;
}

export function summariseSchemas(schemas: readonly ProviderSchema[]): SchemaSummary[] {
  return schemas.map(({ address, types, secrets, shapes }) => ({
    address,
    types,
    sensitivePaths: entriesIn<Secrets>(secrets).flatMap(([, found]) => Object.values(found).flat()).length,
    sets: shapes.flatMap((page) => entriesIn<Shapes>(unpack(page))).reduce((sum, [, found]) => sum + setsIn(found), 0),
  }));
}
