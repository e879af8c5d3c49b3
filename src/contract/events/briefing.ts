import { eventType } from "../event.js"

/** `program` is a client's name, `command`, or null. */
export const worktreeCreated = eventType<{ worktree: string; program: string | null }>("worktree.created")
export const worktreeRemoved = eventType<{ worktree: string; forced: boolean; branchKept: boolean }>("worktree.removed")
