import type { IconName } from "../components/icon.js"

/** `segment` is the first segment of the path. Pressing G and then `key` opens the view. */
export const VIEWS = [
  { segment: "", title: "Needs you", icon: "inbox", key: "n" },
  { segment: "team", title: "Team", icon: "team", key: "t" },
  { segment: "conversations", title: "Conversations", icon: "talk", key: "c" },
  { segment: "tasks", title: "Tasks", icon: "board", key: "b" },
  { segment: "activity", title: "Activity", icon: "pulse", key: "a" },
] as const satisfies { segment: string; title: string; icon: IconName; key: string }[]
