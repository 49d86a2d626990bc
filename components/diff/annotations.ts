import type { ReactNode } from "react";
import type { ChangeHead, GroupSummary, Pin, Row, Section } from "@/lib/core/diff-view/model";

export type { ChangeHead, Pin, Row };

/** What a review adds to the diff's resource changes, and to the rows of its outputs. A change far off the screen is unmounted, slots included. */
export interface DiffAnnotations {
  /** At the end of the change's header. */
  changeAside?: (change: ChangeHead) => ReactNode;
  /** Below the change, even while it is collapsed. */
  changeFooter?: (change: ChangeHead) => ReactNode;
  /** At the end of a group's header, and below it. */
  groupAside?: (group: GroupSummary) => ReactNode;
  groupFooter?: (group: GroupSummary) => ReactNode;
  /** Below a row. Where a removal and an addition share a path, only the second is asked. */
  rowFooter?: (change: ChangeHead, row: Row) => ReactNode;
  /** Called by each row's comment button and by the `c` key. */
  onComment?: (change: ChangeHead, row?: Row) => void;
  isCollapsed?: (key: string) => boolean;
  /** Changes and rows that stay in view when their group or run is folded. */
  pinned?: readonly Pin[];
  /** At the end of the change's line in the outline. It must not be interactive. */
  outlineMark?: (key: string) => ReactNode;
}

export function annotationsIn(section: Section, annotations: DiffAnnotations): DiffAnnotations {
  const { changeFooter, rowFooter, onComment } = annotations;
  if (section === "outputs") return { changeFooter, rowFooter, onComment };
  return section === "changes" ? annotations : {};
}
