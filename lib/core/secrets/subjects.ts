/** Pairs each value of a file with the rules that point into it. */
import type { Identity } from "@/lib/core/terraform/model";
import type { Path, Unmasked } from "@/lib/core/terraform/value";
import { helmSettingGuides, repeatGuides, withEchoes } from "./echoes";
import { configGuides, type Guide, markGuide, NO_GUIDES } from "./guides";
import { type Marked, MarkHistory } from "./history";
import type { MaskingContext } from "./model";
import { payloadGuides } from "./payloads";
import { remoteGuide } from "./remote-outputs";
import { helmEchoGuides, type TypeGuides, typeGuides } from "./type-rules";
import type { Subject } from "./walker";

type Resource = Pick<Identity, "address" | "type" | "name"> & { flat?: true };

const WHOLE: Path[] = [[]];

export function markedResource({ address, type }: Resource, marks: readonly Path[]): Marked {
  return { address, marks: withEchoes(type, marks) };
}

export function markedName(kind: "output" | "var", name: string, sensitive: boolean): Marked {
  return { address: `${kind}.${name}`, marks: sensitive ? WHOLE : [] };
}

export class Subjects {
  readonly history: MarkHistory;
  private readonly configured: ReturnType<typeof configGuides>;
  private readonly byType: TypeGuides;

  constructor({ hasher, rules, knowledge }: MaskingContext) {
    this.history = new MarkHistory(hasher);
    this.history.remember(knowledge.paths);
    this.configured = configGuides(rules);
    this.byType = typeGuides(rules.schemas);
  }

  attributes(resource: Resource, value: Unmasked, marks: readonly Path[]): Subject {
    const guides = this.guides(markedResource(resource, marks), resource.type);
    guides.push(...(resource.type === "terraform_remote_state" ? [remoteGuide] : this.byType(resource)));
    if (resource.type === "helm_release" && marks.some(([name]) => name === "values")) guides.push(...helmEchoGuides);
    guides.push(
      ...payloadGuides(resource.type, value),
      ...repeatGuides(value, marks),
      ...helmSettingGuides(value, marks),
    );
    return { value, guides, flat: resource.flat === true };
  }

  named(kind: "output" | "var", name: string, value: Unmasked, sensitive: boolean): Subject {
    return { value, name, exported: kind === "output", guides: this.guides(markedName(kind, name, sensitive)) };
  }

  /** A value with no address, which only the general rules reach. */
  loose(value: Unmasked, name = "", sensitive = false): Subject {
    return { value, name, guides: sensitive ? [markGuide(WHOLE)] : NO_GUIDES };
  }

  private guides({ address, marks }: Marked, type?: string): Guide[] {
    const guides = this.history.guidesFor(address);
    guides.push(...this.configured(address, type));
    if (marks.length > 0) guides.push(markGuide(marks));
    return guides;
  }
}
