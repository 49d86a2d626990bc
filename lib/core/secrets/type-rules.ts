/** What is secret in a type: what its provider declares, and the little that no shipped schema says. */
import { Catalogue } from "@/lib/core/providers/catalogue";
import { EACH_KEY, type ProviderSchema } from "@/lib/core/providers/model";
import type { Identity } from "@/lib/core/terraform/model";
import { type Guide, PathTree, type Verdict } from "./guides";
import { namingOf } from "./names";

/** Dotted paths without list positions. `*` is each key of a map. */
type Paths = Record<string, string>;

const SECRET_ATTRIBUTES: Paths = {
  // Their providers do not declare them.
  vault_generic_endpoint: "write_data.* write_data_json",
  kubernetes_secret_v1_data: "data.*",
  // Their providers are not shipped, or only in releases from before these types.
  tfe_outputs: "values.*",
  tfe_variable: "value",
  sops_file: "data.* raw",
  sops_external: "data.* raw",
  cloudflare_api_token: "value",
  datadog_api_key: "key",
  datadog_application_key: "key",
};

/** Attributes with telling names that hold only the name of a secret, or of a way to sign in. */
const NAMES_OF_SECRETS: Paths = {
  aws_api_gateway_method: "authorization",
  google_cloud_run_v2_service: "template.volumes.secret.secret",
  google_cloud_run_v2_job: "template.template.volumes.secret.secret",
};

/** Secret when the resource's own name is telling, as in `random_id.api_token`. */
const GENERATED: Paths = {
  random_string: "result id",
  random_id: "id hex dec b64 b64_std b64_url",
  random_uuid: "result id",
};

/** Follows several trees at once, since a key can match both its own name and `*`. */
function skippingPositions(trees: PathTree[]): Guide {
  const below = (step: string): PathTree[] => trees.flatMap(({ children }) => children.get(step) ?? []);
  const each = below(EACH_KEY);
  const any = each.length > 0 ? skippingPositions(each) : undefined;
  const names = new Set(trees.flatMap(({ children }) => [...children.keys()]).filter((name) => name !== EACH_KEY));
  const named = new Map([...names].map((name) => [name, skippingPositions([...below(name), ...each])]));
  let position: Guide | undefined;
  const guide: Guide = {
    verdict: trees.find((tree) => tree.verdict)?.verdict,
    step(key) {
      if (typeof key === "string") return named.get(key) ?? any;
      // Format 3 does not tell a list's position from a map's key that is a number, so both are followed.
      position ??= any ? skippingPositions([...new Set([...trees, ...each])]) : guide;
      return position;
    },
  };
  return guide;
}

function compile(paths: string[][], verdict: Verdict): Guide[] {
  const tree = new PathTree();
  for (const path of paths) tree.add(path, verdict);
  return paths.length > 0 ? [skippingPositions([tree])] : [];
}

function split(dotted: string): string[][] {
  return dotted.split(" ").map((path) => path.split("."));
}

function pathsIn(table: Paths, type: string): string[][] {
  return Object.hasOwn(table, type) ? split(table[type] as string) : [];
}

/** For an object with `kind: "Secret"`, wherever it sits. */
export const manifestGuides = compile(split("data.* stringData.*"), "type");

/** Helm repeats a release's values, merged and as JSON, without their marks. */
export const helmEchoGuides = compile(split("metadata.values"), "copy");

/** An action has no mode. */
type Typed = Pick<Identity, "type" | "name"> & Partial<Pick<Identity, "mode">>;

export type TypeGuides = (resource: Typed) => readonly Guide[];

/** Compiles each type when it is first met. `schemas` are a team's own. */
export function typeGuides(schemas?: readonly ProviderSchema[]): TypeGuides {
  const catalogue = new Catalogue(schemas);
  const compiled = new Map<string, Record<string, Guide[]>>();
  return (resource) => {
    const { type, name } = resource;
    const mode = resource.mode ?? "action";
    const generated = Object.hasOwn(GENERATED, type) && ["secret", "password"].includes(namingOf(name));
    const key = generated ? `${mode} generated` : mode;
    const ofType = compiled.get(type) ?? {};
    let guides = ofType[key];
    if (!guides) {
      const own = pathsIn(generated ? GENERATED : SECRET_ATTRIBUTES, type);
      guides = [
        ...compile([...catalogue.secretPaths({ mode, type }), ...own], "type"),
        ...compile(pathsIn(NAMES_OF_SECRETS, type), "exempt"),
      ];
      compiled.set(type, { ...ofType, [key]: guides });
    }
    return guides;
  };
}

const shipped = typeGuides();

/** By the shipped rules alone. */
export function typeGuide(resource: Typed): Guide | undefined {
  return shipped(resource)[0];
}
