/** Where Statehouse serves the HTTP backend. A state's name follows. */
export const BACKEND_PATH = "/api/backend/";

export type Setting = [name: string, value: string | boolean];

/** HCL reads `${` and `%{` inside a string as a template. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(/([$%])\{/g, "$1$1{");
}

/** Each group is aligned as `terraform fmt` would. */
export function backendBlock(kind: string, ...groups: Setting[][]): string {
  const paragraphs = groups.map((settings) => {
    const width = Math.max(...settings.map(([name]) => name.length));
    return settings.map(([name, value]) => `    ${name.padEnd(width)} = ${value}`).join("\n");
  });
  return `terraform {\n  backend "${kind}" {\n${paragraphs.filter(Boolean).join("\n\n")}\n  }\n}`;
}
