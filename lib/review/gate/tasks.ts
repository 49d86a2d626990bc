import { meaningOf } from "@/lib/core/secrets/meaning";
import type { Plan } from "@/lib/core/terraform/model";
import { readPlan } from "@/lib/core/terraform/read";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";

function meaningOfUpload(bytes: Uint8Array, { hasher }: TaskTools): Plan["meaning"] {
  return meaningOf(readPlan(bytes), hasher);
}

export const gateTasks = defineTasks({ meaningOfUpload });
