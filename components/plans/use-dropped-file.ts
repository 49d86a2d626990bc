"use client";

import { useEffect, useEffectEvent } from "react";

/** Takes a file dropped anywhere on the page, which the browser would otherwise open in the page's place. */
export function useDroppedFile(onDrop: (file: File) => void): void {
  const take = useEffectEvent(onDrop);
  useEffect(() => {
    function handle(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const [file] = event.dataTransfer.files;
      if (event.type === "drop" && file) take(file);
    }
    window.addEventListener("dragover", handle);
    window.addEventListener("drop", handle);
    return () => {
      window.removeEventListener("dragover", handle);
      window.removeEventListener("drop", handle);
    };
  }, []);
}
