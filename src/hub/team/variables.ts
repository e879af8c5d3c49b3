// The only place where variables that the settings name are read from the hub's environment.

export function readVariable(name: string | undefined): string | undefined {
  return (name !== undefined && process.env[name]?.trim()) || undefined
}

export function unsetVariables(names: readonly string[] = []): string[] {
  return names.filter((name) => readVariable(name) === undefined)
}
