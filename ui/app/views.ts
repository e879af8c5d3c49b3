import type { IconName } from "../components/icon.js"

/** `segment` is the first segment of the path. Pressing G and then `key` opens the view. */
export const VIEWS = [
  { segment: "", title: "Needs you", icon: "inbox", key: "n" },
  { segment: "team", title: "Team", icon: "team", key: "t" },
  { segment: "conversations", title: "Conversations", icon: "talk", key: "c" },
  { segment: "tasks", title: "Tasks", icon: "board", key: "b" },
  { segment: "activity", title: "Activity", icon: "pulse", key: "a" },
] as const satisfies { segment: string; title: string; icon: IconName; key: string }[]

const NOT_FOUND = { segment: null, title: "Not found" }

/** The cards' addresses lead to the first view. */
export function viewAt(first = ""): (typeof VIEWS)[number] | typeof NOT_FOUND {
  return VIEWS.find(({ segment }) => segment === (first === "needs" ? "" : first)) ?? NOT_FOUND
}
