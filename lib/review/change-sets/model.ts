/** The words of change sets. Pure, so that the browser may import it. */
import * as z from "zod";

export const obstacleSchema = z.object({
  kind: z.enum([
    "set-closed",
    "failed-files",
    "other-commit",
    "incomplete",
    "failed",
    "changes-requested",
    "errored",
    "stale",
    "closed",
    "behind",
    "applying",
    "approval",
    "threads",
    "hidden",
  ]),
  message: z.string(),
  plans: z.array(z.string()).describe("The ids of the plans that it is about."),
});

export type Obstacle = z.infer<typeof obstacleSchema>;
export type ObstacleKind = Obstacle["kind"];
