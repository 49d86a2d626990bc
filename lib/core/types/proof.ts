/** Claims about types. They stand in source beside the type, since `npm run types` does not check tests. */

/** Compiles only if every claim is true. */
export type Proof<Claims extends readonly true[]> = Claims;

export type Accepts<Wanted, Given> = [Given] extends [Wanted] ? true : false;

export type Refuses<Wanted, Given> = [Given] extends [Wanted] ? false : true;
