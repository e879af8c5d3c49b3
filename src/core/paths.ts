import { isAbsolute, relative, sep } from "node:path"

// On Windows these ignore letter case and the kind of slash, as `relative` does.

export function isSamePath(a: string, b: string): boolean {
  return isAbsolute(a) && isAbsolute(b) && relative(a, b) === ""
}

/** Whether the path is the folder, or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return isAbsolute(folder) && way.split(sep)[0] !== ".." && !isAbsolute(way)
}
