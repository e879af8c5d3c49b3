// The one place where what the settings name is looked up in the hub's environment.

export function variable(name: string | undefined): string | undefined {
  return (name !== undefined && process.env[name]?.trim()) || undefined
}

export function unsetAmong(names: readonly string[] = []): string[] {
  return names.filter((name) => variable(name) === undefined)
}
