import { errorInOneLine, mapTexts, printable } from "@/lib/core/applies/bound-errors";
import type { ApplyError, Step } from "@/lib/core/applies/model";
import { createHider } from "@/lib/core/checks/hide";
import { Masking } from "@/lib/core/secrets/masking";
import { meaningOf } from "@/lib/core/secrets/meaning";
import type { Knowledge } from "@/lib/core/secrets/model";
import { withoutGuesses } from "@/lib/core/secrets/tool-messages";
import { maskTyped } from "@/lib/core/secrets/typed";
import type { Plan } from "@/lib/core/terraform/model";
import { readPlan } from "@/lib/core/terraform/read";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks, maskingContext } from "@/lib/platform/workers/task";
import { unpackPlan } from "@/lib/review/plans/packed";
import type { Masked } from "@/lib/state/masking/mask-and-store";

export interface MaskedErrors extends Masked {
  errors: ApplyError[];
  firstError: string | null;
}

function meaningOfUpload(bytes: Uint8Array, { hasher }: TaskTools): Plan["meaning"] {
  return meaningOf(readPlan(bytes), hasher);
}

/** By the positions that progress and errors give. */
function stepsOfPlan(packed: Uint8Array): Step[] {
  return unpackPlan(packed).changes.map(({ address, deposed, actions }) => ({ address, deposed, actions }));
}

/** The command has masked them already, but without the team's rules or other apps' secrets, and a script may not have. */
function maskErrors(
  input: { errors: ApplyError[]; packed: Uint8Array; knowledge: Knowledge },
  tools: TaskTools,
): MaskedErrors {
  const plan = unpackPlan(input.packed);
  const context = maskingContext(tools, input.knowledge);
  const masking = new Masking(context);
  const hide = createHider(plan, masking.masker, tools.hasher);
  const hideMessage = (text: string): string => hide(withoutGuesses(text, masking.masker));
  const errors = input.errors.map((given): ApplyError => {
    const { summary, detail, address, file, line, change = -1 } = mapTexts(given, printable);
    const planned = plan.changes[change];
    return {
      summary: hideMessage(summary),
      detail: detail && hideMessage(detail),
      address: planned?.address ?? (address && hide(masking.masker.address(address))),
      file,
      line,
      change: planned && change,
    };
  });
  const { texts, lessons } = maskTyped({ errors, firstError: errors[0] ? errorInOneLine(errors[0]) : null }, context);
  return { ...texts, lessons };
}

export const gateTasks = defineTasks({ meaningOfUpload, stepsOfPlan, maskErrors });
