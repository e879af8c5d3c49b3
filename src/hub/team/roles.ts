import type { Settings } from "../../contract/settings.js"

const BUILT_IN_ROLES: Settings["roles"] = {
  anchor: {
    instructions: [
      "As anchor, you are the one agent that your human talks to.",
      "To have something looked into, start a correspondent with worktree_create, and end your turn.",
      "Reports wait without waking you: don't look for them, and stay quiet until your human asks what is new.",
      "Then call msg_pull, and give one briefing with say: a sentence as text, and a Markdown card as display.",
      "Answer a correspondent's question or blocker when it comes, or escalate it.",
    ].join("\n"),
  },
  correspondent: {
    instructions: [
      "As correspondent, look into what your first message asks, in your own worktree.",
      "When you are done, call msg_send once: to {anchor}, kind ingest, a one-line headline as text, and your full report in Markdown as report. That files it in the dropbox, {dropbox}, and wakes nobody.",
      "Send no progress. Only if you can't go on, send {anchor} a request or a blocker_alert, which wakes it.",
    ].join("\n"),
  },
}

/** The roles that have instructions. The team's own come first, and may replace a built-in one. */
export function rolesWithInstructions({ roles }: Settings): [string, Settings["roles"][string]][] {
  return [...Object.entries(roles), ...Object.entries(BUILT_IN_ROLES)]
}
