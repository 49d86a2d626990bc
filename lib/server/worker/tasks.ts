import { controlTasks } from "@/lib/admin/masking/tasks";
import { blameTasks } from "@/lib/insight/blame/tasks";
import { foldingTasks } from "@/lib/insight/change-sets/tasks";
import { environmentTasks } from "@/lib/insight/environments/tasks";
import { estateTasks } from "@/lib/insight/estate/tasks";
import { graphTasks } from "@/lib/insight/graph/tasks";
import { restoreTasks } from "@/lib/insight/restore/tasks";
import { searchTasks } from "@/lib/insight/search/tasks";
import { diffTasks } from "@/lib/platform/diffs/tasks";
import type { Task } from "@/lib/platform/workers/task";
import { attributionTasks } from "@/lib/review/attribution/tasks";
import { driftTasks } from "@/lib/review/drift/tasks";
import { gateTasks } from "@/lib/review/gate/tasks";
import { checkTasks } from "@/lib/review/plans/check-tasks";
import { planTasks } from "@/lib/review/plans/tasks";
import { versionTasks } from "@/lib/state/apps/tasks";
import { browseTasks } from "@/lib/state/browse/tasks";
import { maskingTasks } from "@/lib/state/masking/tasks";
import { revealTasks } from "@/lib/state/reveal/tasks";
import { syncTasks } from "@/lib/state/sync/tasks";
import { backendTasks } from "@/lib/writes/backend/tasks";
import { recoveryTasks } from "@/lib/writes/recovery/tasks";
import { rollbackTasks } from "@/lib/writes/rollback/tasks";

/** Everything that a worker can be asked for. */
export const tasks: Task<never, unknown>[] = [
  attributionTasks,
  backendTasks,
  blameTasks,
  browseTasks,
  checkTasks,
  controlTasks,
  diffTasks,
  driftTasks,
  environmentTasks,
  estateTasks,
  foldingTasks,
  gateTasks,
  graphTasks,
  maskingTasks,
  planTasks,
  recoveryTasks,
  restoreTasks,
  revealTasks,
  rollbackTasks,
  searchTasks,
  syncTasks,
  versionTasks,
].flatMap((group) => Object.values(group));
