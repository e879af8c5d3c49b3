import type { IconName } from "../components/icon.js"

/** `key` follows G. */
export const VIEWS = [
  { part: "", title: "Needs you", icon: "inbox", key: "n" },
  { part: "team", title: "Team", icon: "team", key: "t" },
  { part: "conversations", title: "Conversations", icon: "talk", key: "c" },
  { part: "tasks", title: "Tasks", icon: "board", key: "b" },
  { part: "activity", title: "Activity", icon: "pulse", key: "a" },
] as const satisfies { part: string; title: string; icon: IconName; key: string }[]
