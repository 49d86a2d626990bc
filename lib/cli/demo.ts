export async function runDemo(_o: { reset?: boolean }): Promise<void> {}
