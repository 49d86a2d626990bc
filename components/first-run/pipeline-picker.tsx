"use client";

import { type ReactNode, useState } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { Segmented } from "@/components/ui/segmented";
import { pipelines } from "@/lib/admin/first-run/pipelines";

const options = pipelines.map(({ service }) => ({ value: service, label: service.replace(/ .*/, "") }));

export function PipelinePicker(): ReactNode {
  const [chosen, setChosen] = useState<(typeof pipelines)[number]["service"]>(pipelines[0].service);
  const { service, file, text } = pipelines.find((one) => one.service === chosen) ?? pipelines[0];
  return (
    <div className="mt-2 space-y-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Segmented label="CI service" options={options} value={chosen} onChange={setChosen} />
        <code>{file}</code>
      </div>
      <CodeBlock code={text} label={`Copy the pipeline for ${service}`} />
    </div>
  );
}
