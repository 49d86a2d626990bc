/** A team's own provider, as `providers schema -json` prints it. */
type Fields = Record<string, unknown>;

/** Blocks by type, in each section of the schema. */
export function schemaDocument(sections: Record<string, Fields>, address = "registry.example.com/team/acme"): Fields {
  const provider = Object.entries(sections).map(([section, blocks]) => [
    section,
    Object.fromEntries(Object.entries(blocks).map(([type, block]) => [type, { version: 0, block }])),
  ]);
  return { format_version: "1.0", provider_schemas: { [address]: Object.fromEntries(provider) } };
}

const text = { type: "string" };
const hidden = { type: "string", sensitive: true };
const texts = (kind: string): Fields => ({ type: [kind, "string"] });

export const ACME = schemaDocument({
  resource_schemas: {
    acme_gate: {
      attributes: {
        name: text,
        motto: hidden,
        whisper: { type: "string", write_only: true },
        extras: { type: ["map", "string"], sensitive: true },
        zones: texts("set"),
        steps: texts("list"),
        anything: { type: "dynamic" },
        teams: { type: ["map", ["set", "string"]] },
        waves: { type: ["list", ["set", "string"]] },
        limits: { type: ["object", { codes: ["set", "number"] }] },
        doors: { nested_type: { nesting_mode: "map", attributes: { colour: text, knock: hidden } } },
      },
      block_types: {
        rule: {
          nesting_mode: "list",
          block: {
            attributes: { name: text, ports: { type: ["set", "number"] } },
            block_types: { guard: { nesting_mode: "set", block: { attributes: { name: text, riddle: hidden } } } },
          },
        },
      },
    },
  },
  data_source_schemas: { acme_gate: { attributes: { motto: text, zones: texts("list") } } },
  ephemeral_resource_schemas: { acme_ticket: { attributes: { stub: hidden } } },
  action_schemas: { acme_ring: { attributes: { tune: hidden, bells: texts("set") } } },
});
