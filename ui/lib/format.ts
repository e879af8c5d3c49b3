export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

/** Turns `needs_iteration` into "Needs iteration". */
export function humanize(name: string): string {
  return capitalize(name.replaceAll("_", " "))
}
