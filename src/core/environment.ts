/** Our own name for it, so that the package's types need none of Node's. */
export type Environment = Readonly<Record<string, string | undefined>>
