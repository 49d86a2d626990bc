/** Turns the output of `providers schema -json` into tables. */
import { deflateSync } from "fflate";
import {
  EACH_KEY,
  INNER_LIST,
  type Mode,
  type Order,
  OWN_ORDER,
  type Page,
  type ProviderSchema,
  type Shape,
} from "./model";
import { lineOf } from "./table";

/** Its message is a clause that follows "It is not a provider schema:". It names places, and never a value. */
export class SchemaError extends Error {}

type Fields = Record<string, unknown>;

const SECTIONS: Record<Mode, string> = {
  managed: "resource_schemas",
  data: "data_source_schemas",
  ephemeral: "ephemeral_resource_schemas",
  action: "action_schemas",
};

/** The deepest real attribute, in a web firewall's rules, lies at less than a third of this. */
const MAX_DEPTH = 64;
/** Longer pages pack better, and take longer to open. */
const PAGE_LENGTH = 16_000;

/** One place in a type, over every schema that has it. */
class Place {
  readonly children = new Map<string, Place>();
  isSet = false;
  isList = false;
  holdsSeveral = false;

  at(step: string): Place {
    return kept(this.children, step, () => new Place());
  }

  /** Order means nothing to a list of at most one. */
  get order(): Order | undefined {
    if (this.isSet) return this.isList ? "mixed" : "set";
    return this.holdsSeveral ? "list" : undefined;
  }

  get shape(): Shape | undefined {
    const steps: [string, Shape | Order][] = this.order ? [[OWN_ORDER, this.order]] : [];
    for (const step of [...this.children.keys()].sort()) {
      const { shape } = this.at(step);
      if (shape) steps.push([step, shape]);
    }
    return steps.length > 0 ? Object.fromEntries(steps) : undefined;
  }
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fieldsOf(value: unknown, where: string): Fields {
  if (!isFields(value)) throw new SchemaError(`${where} is not an object`);
  return value;
}

function membersOf(parent: Fields, field: string, where: string): [string, unknown][] {
  return Object.entries(fieldsOf(parent[field] ?? {}, `"${field}" of ${where}`));
}

/** All that is read of one type in one mode. */
class TypeReader {
  /** Each path as JSON. */
  private readonly secret = new Set<string>();
  readonly root = new Place();
  private readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  read(schema: unknown): void {
    this.readBlock(fieldsOf(schema, this.name).block, this.root, []);
  }

  get secretPaths(): string[][] | undefined {
    return this.secret.size > 0 ? [...this.secret].sort().map((path) => JSON.parse(path)) : undefined;
  }

  private where(path: string[]): string {
    return [this.name, ...path].join(".");
  }

  /** A nested attribute type reads as a block too. */
  private readBlock(given: unknown, place: Place, path: string[]): void {
    const where = this.where(path);
    if (path.length > MAX_DEPTH) throw new SchemaError(`${this.name} is nested too deeply`);
    const block = fieldsOf(given, `the block of ${where}`);
    for (const [name, attribute] of membersOf(block, "attributes", where))
      this.readAttribute(fieldsOf(attribute, `${where}.${name}`), place.at(name), [...path, name]);
    for (const [name, member] of membersOf(block, "block_types", where)) {
      const nested = fieldsOf(member, `${where}.${name}`);
      this.readNested(nested, nested.block, place.at(name), [...path, name]);
    }
  }

  private readAttribute(attribute: Fields, place: Place, path: string[]): void {
    const { type, nested_type: nested } = attribute;
    if (attribute.sensitive || attribute.write_only) {
      // A map's keys stay readable, since they say what changed.
      const isMap = isFields(nested) ? nested.nesting_mode === "map" : Array.isArray(type) && type[0] === "map";
      this.secret.add(JSON.stringify(isMap ? [...path, EACH_KEY] : path));
    }
    if (isFields(nested)) this.readNested(nested, nested, place, path);
    else this.readType(type, place, path);
  }

  private readNested(
    { nesting_mode: nesting, max_items: most }: Fields,
    block: unknown,
    place: Place,
    path: string[],
  ): void {
    if (nesting === "set" || nesting === "list") collect(place, nesting, most !== 1);
    if (nesting === "map") this.readBlock(block, place.at(EACH_KEY), [...path, EACH_KEY]);
    else this.readBlock(block, place, path);
  }

  private readType(type: unknown, place: Place, path: string[]): void {
    if (typeof type === "string") return;
    if (!Array.isArray(type)) throw new SchemaError(`${this.where(path)} has no type`);
    if (path.length > MAX_DEPTH) throw new SchemaError(`${this.name} is nested too deeply`);
    const [kind, inner] = type;
    const below = (step: string, stepType: unknown): void => this.readType(stepType, place.at(step), [...path, step]);
    if (kind === "map") below(EACH_KEY, inner);
    else if (kind === "object") {
      const members = Object.entries(fieldsOf(inner, `the type of ${this.where(path)}`));
      for (const [name, member] of members) if (![OWN_ORDER, INNER_LIST, EACH_KEY].includes(name)) below(name, member);
    } else if (kind === "set" || kind === "list") {
      collect(place, kind, true);
      if (Array.isArray(inner) && (inner[0] === "set" || inner[0] === "list")) below(INNER_LIST, inner);
      else this.readType(inner, place, path);
    }
  }
}

function collect(place: Place, kind: "set" | "list", several: boolean): void {
  place.isSet ||= kind === "set";
  place.isList ||= kind === "list";
  place.holdsSeveral ||= several;
}

/** Node's own deflate gives other bytes on other machines. */
function pagesOf(lines: [type: string, line: string][]): Page[] {
  const pages: Page[] = [];
  for (const [type, line] of lines) {
    const open = pages.at(-1);
    if (open && open[2].length + line.length <= PAGE_LENGTH) pages[pages.length - 1] = [open[0], type, open[2] + line];
    else pages.push([type, type, line]);
  }
  const pack = (text: string): string => Buffer.from(deflateSync(Buffer.from(text), { level: 9 })).toString("base64");
  return pages.map(([first, last, text]) => [first, last, pack(text)]);
}

function sortedEntries<K extends string, V>(map: Map<K, V>): [K, V][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}

type Types = Map<string, Map<Mode, TypeReader>>;

/** A type with nothing to say has no line. */
function linesOf(types: Types, partOf: (reader: TypeReader) => unknown): [type: string, line: string][] {
  return sortedEntries(types).flatMap(([type, modes]): [string, string][] => {
    const parts = sortedEntries(modes).map(([mode, reader]) => [mode, partOf(reader)]);
    return parts.some(([, part]) => part) ? [[type, lineOf(type, Object.fromEntries(parts))]] : [];
  });
}

function schemaOf(address: string, types: Types): ProviderSchema {
  const secrets = linesOf(types, ({ secretPaths }) => secretPaths).map(([, line]) => line);
  const shapes = pagesOf(linesOf(types, ({ root }) => root.shape));
  return { address, types: types.size, secrets: secrets.join(""), shapes };
}

function kept<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}

function providersIn(document: unknown): [string, unknown][] {
  if (!isFields(document) || !isFields(document.provider_schemas))
    throw new SchemaError('it has no "provider_schemas"');
  if (!/^[01]\./.test(String(document.format_version)))
    throw new SchemaError('its "format_version" is not one that Statehouse knows');
  const providers = Object.entries(document.provider_schemas);
  if (providers.length === 0) throw new SchemaError("it lists no provider");
  return providers;
}

/**
 * Takes parsed documents, and gives one schema for each provider in them. Several of one provider, such as its major
 * versions, are merged, with the same result in any order. Throws `SchemaError`.
 */
export function compactSchemas(...documents: unknown[]): ProviderSchema[] {
  const providers = new Map<string, Types>();
  for (const [address, provider] of documents.flatMap(providersIn)) {
    const types = kept(providers, address, (): Types => new Map());
    for (const [mode, section] of Object.entries(SECTIONS) as [Mode, string][]) {
      for (const [name, schema] of membersOf(fieldsOf(provider, address), section, address)) {
        if (!/^[\p{L}\p{N}_-]+$/u.test(name)) throw new SchemaError(`a key in "${section}" is not a type's name`);
        const modes = kept(types, name, () => new Map<Mode, TypeReader>());
        kept(modes, mode, () => new TypeReader(name)).read(schema);
      }
    }
  }
  return sortedEntries(providers).map(([address, types]) => schemaOf(address, types));
}
