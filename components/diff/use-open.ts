"use client";

import { useState } from "react";

/**
 * Whether a fold is open. The latest of three things decides: a change of `byDefault`, a new `visit` by a link to
 * something inside, which opens it, and the reader's own click.
 */
export function useOpen(byDefault: boolean, visit?: string): [open: boolean, toggle: () => void] {
  const [state, setState] = useState({ byDefault, visit, open: byDefault || visit !== undefined });
  if (state.byDefault !== byDefault) setState({ byDefault, visit, open: byDefault });
  else if (state.visit !== visit) setState({ byDefault, visit, open: state.open || visit !== undefined });
  return [state.open, () => setState({ ...state, open: !state.open })];
}
