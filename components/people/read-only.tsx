"use client";

import { createContext, type ReactNode, useContext } from "react";

const ReadOnly = createContext(false);

/** An auditor sees the settings without their buttons. The server refuses their writes whatever is shown. */
export function SettingsScope({ readOnly, children }: { readOnly: boolean; children: ReactNode }): ReactNode {
  return <ReadOnly value={readOnly}>{children}</ReadOnly>;
}

export function useReadOnly(): boolean {
  return useContext(ReadOnly);
}
