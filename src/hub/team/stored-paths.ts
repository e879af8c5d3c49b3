import { isAbsolute, relative, resolve, sep } from "node:path"

// A path inside the team's folder is stored relative to it, so that the team can be moved. A path outside doesn't move
// with the team, and stays absolute. `root` is null for a hub that was started outside the repository.

export function toStoredPath(root: string | null, path: string): string {
  if (root === null || !isAbsolute(path)) return path
  const inside = relative(root, path)
  const parts = inside.split(sep)
  return parts[0] === ".." || isAbsolute(inside) ? path : parts.join("/") || "."
}

/** For a path in a linked repository, which is outside the team's folder but is moved together with it. */
export function toLinkedPath(root: string | null, path: string): string {
  return root === null ? path : relative(root, path).replaceAll(sep, "/") || "."
}

export function fromStoredPath(root: string | null, stored: string): string {
  return root === null ? stored : resolve(root, stored)
}
