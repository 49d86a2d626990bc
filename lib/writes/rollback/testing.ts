/** States and faults for the tests of rollback. */

import { createCipheriv, pbkdf2Sync, randomBytes } from "node:crypto";
import { parseAddress } from "@/lib/core/terraform/address";
import type { Context } from "@/lib/platform/runtime/context";
import { tableOf, withParts } from "@/lib/platform/storage/s3/testing";

const LINEAGE = "0b1c2d3e-aaaa-bbbb-cccc-000000000001";

/** Each resource is a `terraform_data` with this id, or these attributes. */
export function stateText(
  serial: number | string,
  resources: Record<string, string | object>,
  lineage = LINEAGE,
): string {
  const entries = Object.entries(resources).map(([name, attributes]) => ({
    mode: name.startsWith("data.") ? "data" : "managed",
    type: "terraform_data",
    name: name.replace("data.", ""),
    provider: 'provider["terraform.io/builtin/terraform"]',
    instances: [{ schema_version: 0, attributes: typeof attributes === "string" ? { id: attributes } : attributes }],
  }));
  const state = { version: 4, terraform_version: "1.9.0", serial: 0, lineage, outputs: {}, resources: entries };
  return `${JSON.stringify(state, null, 2).replace('"serial": 0', `"serial": ${serial}`)}\n`;
}

/** An instance's id, or its attributes with any other of its fields, such as `dependencies`, under `$`. */
export type Held = string | (Record<string, unknown> & { $?: Record<string, unknown>; $provider?: string });

/** By instance address. `ADDRESS#KEY` is a deposed object. */
export function stateOf(serial: number, instances: Record<string, Held>, rest: object = {}): string {
  const resources = new Map<string, { instances: object[] }>();
  for (const [name, held] of Object.entries(instances)) {
    const [, address = name, deposed] = /^(.*)#(\w+)$/s.exec(name) ?? [];
    const { module, key, ...parts } = parseAddress(address) ?? {};
    const {
      $,
      $provider = 'provider["example.com/a/b"]',
      ...attributes
    } = typeof held === "string" ? { id: held } : held;
    const heading = { module: module || undefined, ...parts };
    const resource = resources.get(JSON.stringify(heading)) ?? {
      ...heading,
      provider: $provider,
      instances: [] as object[],
    };
    resource.instances.push({ index_key: key, deposed, schema_version: 0, attributes, ...$ });
    resources.set(JSON.stringify(heading), resource);
  }
  const state = { version: 4, terraform_version: "1.9.0", serial, lineage: LINEAGE, outputs: {} };
  return `${JSON.stringify({ ...state, resources: [...resources.values()], ...rest }, null, 2)}\n`;
}

/** As OpenTofu encrypts a state, with a cheap key. */
export function sealed(text: string, passphrase: string): string {
  const [salt, nonce] = [randomBytes(32), randomBytes(12)];
  const cipher = createCipheriv("aes-256-gcm", pbkdf2Sync(passphrase, salt, 10, 32, "sha512"), nonce);
  const data = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  const meta = { salt: salt.toString("base64"), iterations: 10, hash_function: "sha512", key_length: 32 };
  const { serial, lineage } = JSON.parse(text);
  return JSON.stringify({
    serial,
    lineage,
    meta: { "key_provider.pbkdf2.main": Buffer.from(JSON.stringify(meta)).toString("base64") },
    encrypted_data: data.toString("base64"),
    encryption_version: "v0",
  });
}

/** `step` names the call, such as `put app.tfstate`, and `call` makes it. */
export type Interceptor = (step: string, call: () => Promise<unknown>) => Promise<unknown>;

function wrap<T extends object>(target: T, intercept: Interceptor): T {
  return new Proxy(target, {
    get(_, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== "function") return member;
      const step = (args: unknown[]): string => `${String(name)} ${args[0] ?? ""}`;
      if (name !== "listVersions")
        return (...args: unknown[]) => intercept(step(args), () => member.apply(target, args));
      return async function* (...args: unknown[]) {
        await intercept(step(args), async () => {});
        yield* member.apply(target, args);
      };
    },
  });
}

/**
 * The same installation as another replica would see it, with every call to storage and the lock table intercepted.
 * When `death` resolves its leases pass on, while its work stays wherever it hung.
 */
export function intercepted(context: Context, intercept: Interceptor, death?: Promise<void>): Context {
  const { runtime } = context;
  const sources = runtime.sources.map((source) => {
    const table = tableOf(source);
    return withParts(source, { storage: wrap(source.storage, intercept), table: table && wrap(table, intercept) });
  });
  const died = new Promise<never>((_, reject) => death?.then(() => reject(new Error("The process died."))));
  died.catch(() => {});
  const inTurn = <T>(name: string, work: () => Promise<T>): Promise<T> =>
    runtime.leases.inTurn(name, () => Promise.race([work(), died]));
  return {
    ...context,
    runtime: {
      ...runtime,
      sources,
      memory: { indexHooks: runtime.memory.indexHooks },
      leases: { ...runtime.leases, inTurn },
    },
  };
}
