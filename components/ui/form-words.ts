/** The API names a field as a script would. A form's reader gets a sentence: "The name must not be empty." */
export function inFormWords(message: string): string {
  return message.replace(
    /(^|; )(?:[\w.]+\.)?([a-z]\w*)(?:\.\d+)?: (?=must |is |has )/g,
    (_all, before: string, field: string) => {
      const name = field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
      return `${before && ". "}${["from", "to", "until"].includes(name) ? `“${name}”` : `The ${name}`} `;
    },
  );
}
