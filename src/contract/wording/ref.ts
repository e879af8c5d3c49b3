import { shellCommand } from "../../core/shell.js"
import type { Ref } from "../message.js"
import type { Place } from "../session.js"

/** A reader who is not where the file or the commit is gets a path or a command that works from anywhere. */
export function describeRef({ type, value, repository, folder }: Ref, reader?: Place | null): string {
  if (repository === undefined || (folder !== undefined && folder === reader?.worktree)) return `${type}:${value}`
  if (folder === undefined) return `${type}:${value} (in ${repository})`
  if (type === "file") return `file:${folder}/${value} (in ${repository})`
  return `commit:${value} (in ${repository}: ${shellCommand(["git", "-C", folder, "show", value.slice(0, 12)])})`
}

/** For readers who may see no path of the hub's machine. */
export function withoutFolder(ref: Ref | null): Ref | null {
  if (ref?.folder === undefined) return ref
  const { folder, ...rest } = ref
  return rest
}
