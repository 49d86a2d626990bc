/** Keeps the answers for names, which are few and are asked about very often. */
export function remembering<T extends string | boolean | null>(answer: (name: string) => T): (name: string) => T {
  const answers = new Map<string, T>();
  return (name) => {
    let known = answers.get(name);
    if (known === undefined) {
      known = answer(name);
      if (answers.size > 50_000) answers.clear();
      if (name.length <= 100) answers.set(name, known);
    }
    return known;
  };
}
