/** What has become of each path that differs from an earlier state. */
export type Changes = ReadonlyMap<string, "added" | "deleted" | "modified">

export function without(changes: Changes, isLeftOut: (path: string) => boolean): Changes {
  return new Map([...changes].filter(([path]) => !isLeftOut(path)))
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))
}

/**
 * Whether merging the two could fail. Besides a shared path, that takes a file where the other has a folder, or a new
 * file in a folder that the other may have renamed.
 */
export function mayCollide(ours: Changes, theirs: Changes): boolean {
  for (const path of ours.keys()) if (theirs.has(path)) return true
  return addsInTheWay(ours, theirs) || addsInTheWay(theirs, ours)
}

function addsInTheWay(ours: Changes, theirs: Changes): boolean {
  const mayHaveRenamed = [...theirs.values()].includes("added")
  const emptied = new Set([...theirs].flatMap(([path, kind]) => (kind === "deleted" ? foldersOf(path) : [])))
  const isInTheWay = (folder: string) => theirs.has(folder) || (mayHaveRenamed && emptied.has(folder))
  return [...ours].some(([path, kind]) => kind === "added" && foldersOf(path).some(isInTheWay))
}
