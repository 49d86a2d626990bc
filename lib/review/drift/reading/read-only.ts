/** Attributes that a service changes by itself. A plan does not say which are computed, so they go by name. */
import type { PlannedChange } from "@/lib/core/terraform/model";
import { isList, isMap, type Path, type Value, valueAt } from "@/lib/core/terraform/value";

const STAMP =
  /^((\w+_)?(etag|fingerprint)|generation|resource_version|version_id|(last|latest|earliest)_(?!name$)\w+|(updat|modif|push|refresh|rotat)[a-z]*_(at|on|date|time|timestamp)|(date|time)_(updated|modified))$/;
const TALLY =
  /^((attachment|item|message|object|record|running|pending|registered|available|used|current|ready|active|star|stargazers|forks|issues)_(\w+_)?count|number_of_(mount_targets|record_sets|associations)|(\w+_)?size_(in_)?bytes|num_(rows|bytes|long_term_bytes)|recovery_points|available_ip\w*)$/;
/** What follows from a certificate's being issued, or from an address being attached. */
const BY_PRODUCT = /^(not_(before|after)|renewal_\w+|in_use_by|next_rotation_\w+|(public|private)_dns|public_ip)$/;
/** A limit is somebody's choice, however much its name is like a tally's. */
const LIMIT = /(^|_)(max|maximum|min|minimum|limit|quota|desired)(_|$)/;
/** Their content is not read back, so a stamp is all that shows an overwrite. */
const STORED_OBJECT = /^(aws_s3_(bucket_)?object|aws_s3_object_copy|google_storage_bucket_object)$/;
const CONTENT_STAMP = /^(etag|version_id|generation)$/;
const COUNTER = /^(version|revision|serial)$/;
const STATUS = /(^|_)(status|state)$/;
const UNDER_WAY = /pending|creating|progress|provisioning|modifying|updating|deploying|initializing/i;
const LABELS = /(^|_)(tags|labels|annotations)(_all)?$/;
/** A cloud keeps these for its own labels. */
const RESERVED_KEY = /^(aws:|goog-)/;

export function isStamp(name: string): boolean {
  return STAMP.test(name);
}

function isLabel(path: Path): boolean {
  return path.some((step) => LABELS.test(String(step)));
}

/** Its provider reports it as deleted when its time is up. */
export function hasExpired({ type, after }: PlannedChange): boolean {
  return type === "time_rotating" && after === null;
}

function showsOverwrite({ type, after }: PlannedChange, name: string): boolean {
  if (STORED_OBJECT.test(type)) return CONTENT_STAMP.test(name);
  // The state does not hold a write-only value.
  return name === "version" && valueAt(after, ["has_value_wo"]) === true;
}

export function changesByItself(
  object: PlannedChange,
  path: Path,
  before: Value | undefined,
  after: Value | undefined,
): boolean {
  const names = path.filter((step) => typeof step === "string");
  const [first = "", last = ""] = [names[0], names.at(-1)];
  if (isLabel(path)) return RESERVED_KEY.test(last);
  if (showsOverwrite(object, first) || LIMIT.test(last)) return false;
  if (isStamp(last) || TALLY.test(last) || TALLY.test(first) || BY_PRODUCT.test(first)) return true;
  if (COUNTER.test(last)) return /^\d+$/.test(String(before)) && Number(after) > Number(before);
  if (first === "status" && (path.length > 1 || isList(after) || isMap(after))) return true;
  return STATUS.test(last) && typeof before === "string" && UNDER_WAY.test(before);
}
