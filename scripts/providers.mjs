// `npm run providers` writes lib/core/providers/shipped.ts. It needs micromamba, on x86-64 Linux.
// Given a folder, it keeps each provider's raw schema there, and installs only those that the folder lacks.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundleOptions } from "./bundle.mjs";
import { root } from "./dependencies.mjs";
import { schemaOf } from "./provider-schemas.mjs";

/**
 * conda-forge's `terraform-provider-*` packages, each at its last release of every major version, since old states keep
 * old attributes. Those left out speak plugin protocol 4, which no current CLI loads: 1.x of aws, dns, google, null,
 * random, template and tls.
 */
const VERSIONS = {
  archive: "2.8.0 1.3.0",
  aws: "6.46.0 5.100.0 4.67.0 3.74.1 2.70.0",
  azuread: "3.8.0 2.53.1 1.5.0 0.11.0",
  azurerm: "4.74.0 3.62.1 2.99.0 1.44.0",
  cloudflare: "2.8.0 1.18.1",
  cloudinit: "2.4.0",
  consul: "2.23.0",
  datadog: "2.12.0",
  digitalocean: "1.20.0",
  dns: "3.5.0 2.2.0",
  docker: "4.2.0 3.9.0 2.23.1",
  external: "2.4.0 1.2.0",
  github: "5.45.0 4.31.0",
  gitlab: "16.4.1 3.20.0",
  google: "7.33.0 6.49.2 5.42.0 4.84.0 3.90.0 2.18.1",
  grafana: "4.29.0",
  helm: "3.1.2 2.17.0 1.3.2",
  heroku: "2.5.0",
  http: "3.6.0 2.1.0 1.2.0",
  keycloak: "5.7.0 4.4.0",
  kubectl: "2.1.3",
  kubernetes: "3.1.0 2.38.0 1.13.3",
  local: "2.9.0 1.4.0",
  null: "3.3.0 2.1.2",
  oci: "8.3.0",
  openstack: "1.31.0",
  pagerduty: "1.7.4",
  postgresql: "1.26.0",
  rancher2: "13.1.4",
  random: "3.9.0 2.3.0",
  restapi: "3.0.0",
  template: "2.2.0",
  time: "0.14.0",
  tls: "4.3.0 3.1.0 2.2.0",
  vault: "5.9.0 3.0.1",
};

/** Names of secrets that azurerm 3 called sensitive and azurerm 4 does not. Other attributes refer to a secret by them. */
const RETRACTED = ["azurerm_container_app", "azurerm_container_app_environment_dapr_component"];

function withoutRetracted(document) {
  const [{ resource_schemas: resources }] = Object.values(document.provider_schemas);
  for (const type of RETRACTED) delete resources?.[type]?.block.block_types.secret.block.attributes.name.sensitive;
  return document;
}

function sourceOf(schemas) {
  const entries = schemas.map(({ address, versions, types, secrets, shapes }) => {
    const head = `address: "${address}", versions: ${JSON.stringify(versions)}, types: ${types}`;
    const pages = shapes.map((page) => `\n${JSON.stringify(page)},`).join("");
    return `{ ${head},\nsecrets: \`${secrets.replace(/[\\`$]/g, "\\$&")}\`,\nshapes: [${pages}] },`;
  });
  return `// Written by \`npm run providers\` from the schemas of the providers below, which are their authors' work.
import type { ProviderSchema } from "./model";

export const SHIPPED: readonly ProviderSchema[] = [
${entries.join("\n")}
];
`;
}

const work = mkdtempSync(join(tmpdir(), "statehouse-providers-"));
try {
  const kept = resolve(process.argv[2] ?? work);
  mkdirSync(kept, { recursive: true });
  await build({
    ...bundleOptions(work, { compact: "lib/core/providers/compact.ts" }),
    outExtension: { ".js": ".mjs" },
  });
  const { compactSchemas } = await import(pathToFileURL(join(work, "compact.mjs")));
  const schemas = Object.entries(VERSIONS).map(([name, list]) => {
    console.log(name, list);
    const versions = list.split(" ");
    const documents = versions.map((version) => {
      const file = join(kept, `${name}-${version}.json`);
      if (!existsSync(file)) writeFileSync(file, schemaOf(name, version, work));
      return withoutRetracted(JSON.parse(readFileSync(file, "utf8")));
    });
    // The mirror's address says nothing of who makes the provider.
    return { ...compactSchemas(...documents)[0], address: name, versions };
  });
  writeFileSync(join(root, "lib/core/providers/shipped.ts"), sourceOf(schemas));
} finally {
  rmSync(work, { recursive: true });
}
