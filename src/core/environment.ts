/** The type of `process.env`, declared here so that the package's types don't depend on Node's. */
export type Environment = Readonly<Record<string, string | undefined>>
