"use client";

import type { ReactNode } from "react";
import { pathText } from "@/lib/core/diff-view/text";
import { Composer } from "./composer";
import { useReview } from "./review-context";
import { NEW_THREAD, type Spot, spotName } from "./use-new-threads";

interface NewThreadProps {
  spot: Spot;
  onClose(spot: Spot): void;
}

export function NewThread({ spot, onClose }: NewThreadProps): ReactNode {
  const { send, reading } = useReview();
  const { key: address, path } = spot;
  return (
    <div className="max-w-3xl">
      <Composer
        slot={NEW_THREAD + spotName(spot)}
        label={`Write a comment on ${path ? pathText(path) : address}`}
        onSend={(body, draftId) => send("/comments", { body: { body, draftId, address, path, ...reading } })}
        onClose={() => onClose(spot)}
      />
    </div>
  );
}
