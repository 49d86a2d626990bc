import { useState } from "react";
import { api, messageOf } from "@/components/ui/api";
import type { Excerpt } from "@/lib/core/diff-view/excerpt";
import type { Path } from "@/lib/core/terraform/value";

/** `source` is the route that gives pieces, with its query begun. */
export function fetchPiece(source: string, path: Path, from?: number): Promise<Excerpt> {
  const query = new URLSearchParams({ path: JSON.stringify(path), ...(from !== undefined && { from: String(from) }) });
  return api(`${source}${source.endsWith("?") ? "" : "&"}${query}`);
}

export interface Pieces {
  pieces: (Excerpt & { from: number })[];
  isLoading: boolean;
  error: string | undefined;
  load(from: number): Promise<void>;
}

/** The later pieces of a value that was cut, as they are asked for. */
export function usePieces(source: string | undefined, path: Path): Pieces {
  const [pieces, setPieces] = useState<Pieces["pieces"]>([]);
  const [isLoading, setLoading] = useState(false);
  const [error, setError] = useState<string>();

  async function load(from: number): Promise<void> {
    if (!source || isLoading) return;
    setLoading(true);
    setError(undefined);
    try {
      const piece = await fetchPiece(source, path, from);
      setPieces((earlier) => [...earlier.filter((one) => one.from < from), { ...piece, from }]);
    } catch (failure) {
      setError(messageOf(failure));
    }
    setLoading(false);
  }

  return { pieces, isLoading, error, load };
}
