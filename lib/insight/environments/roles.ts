/** What an attribute is for, as far as its name tells. It decides which of an app's words may be set aside there. */
import { LRUCache } from "lru-cache";
import type { Path } from "@/lib/core/terraform/value";

/** `setting` says what runs, how large or where. `name` is what something is called. */
export type Role = "setting" | "name" | "other";

function anyOf(words: string): RegExp {
  return new RegExp(`(^|_)(${words.trim().split(/\s+/).join("|")})s?(_|$)`);
}

const SETTING = anyOf(`
  region location zone az datacenter size type class tier sku flavor engine runtime architecture mode level acl
  ami image snapshot version release revision build model branch commit digest hash sha cidr role_definition`);

const NAME = anyOf(`
  name id arn identifier bucket prefix path key description comment url uri link domain host hostname fqdn dns endpoint
  address namespace role profile group queue table topic resource tenant env environment stage workspace`);

const TAGS = /^(tags|tags_all|\w*labels)$/;

/** The same few names come up in every resource. */
const rolesByName = new LRUCache<string, Role>({
  max: 2000,
  memoMethod(name) {
    const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]+/g, "_").toLowerCase();
    return SETTING.test(words) ? "setting" : NAME.test(words) ? "name" : "other";
  },
});

export function roleAt(path: Path): Role {
  const role = rolesByName.memo(path.findLast((step) => typeof step === "string") ?? "");
  return role === "other" && path.some((step) => typeof step === "string" && TAGS.test(step)) ? "name" : role;
}
