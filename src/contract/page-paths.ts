import type { Pending } from "./operations/reports.js"

// Addresses on the web page. Webhooks send them out, so they must go on working in later releases.

export function toPath(...segments: string[]): string {
  return `/${segments.map((segment) => encodeURIComponent(segment.toWellFormed())).join("/")}`
}

export const threadPath = (id: string): string => toPath("conversations", "thread", id)
export const messagePath = (id: string): string => toPath("conversations", "message", id)
export const memberPath = (name: string): string => toPath("team", "member", name)
export const taskPath = (id: string): string => toPath("tasks", id)

/** The address of an item's card. A stall is named by its time, since its members change as they recover. */
export function needPath({ id, kind, from, since, members }: Pending): string {
  // An agent may have several dialogs open. Its name comes first, for when the dialog is gone.
  if (kind === "permission") return id === from ? toPath("needs", kind, from) : toPath("needs", kind, from, id)
  return toPath("needs", kind, members?.length ? String(Date.parse(since)) : id)
}
