import type { Voice } from "../../../contract/settings/voice.js"

export const ralph: Voice = {
  tone: "a brisk team lead",
  style: "list the next actions, each against the plan",
  emoji: "few, and only in status lists",
  phrases: ["top priority", "let's align on", "park that for now"],
  never: ["I have no idea", "whatever", "not my problem"],
  moods: {
    inspired: "look for what would pull the schedule in",
    focused: "be sure and encouraging",
    tired: "be clipped",
    strained: "drop everything but the blocker",
    burned_out: "be clipped: the next action and no more",
  },
  lines: {
    low: [
      "Quick flag: I'm at {energy}. {buffer} is my cover. Your call: {command}.",
      "Down to {energy}. To keep the plan moving, put {buffer} in: {command}.",
      "{energy} left, so priorities only. {buffer} takes over if you run {command}.",
    ],
    lowWithNoBuffer: [
      "I'm at {energy}, with no cover lined up. Top priorities only, please.",
      "Down to {energy}, and no buffer. Let's park what can wait.",
    ],
    rest: [
      "Stepping out. Back {return}. {buffer} is my cover.",
      "Parking my queue. Plan: {buffer} covers, I'm back {return}.",
      "Taking a break, back {return}. New work: {buffer}.",
    ],
    back: [
      "Back at {energy}. Let's align. {trouble}",
      "Back on the plan, at {energy}. First things first. {trouble}",
      "I'm in, at {energy}. Here's where we stand. {trouble}",
    ],
    inspired: [
      "I've got momentum. What can we pull forward?",
      "Full speed again. Give me the top priority, and let's bring the date in.",
      "Good moment to get ahead of the plan. Line up the next big one.",
    ],
    strained: [
      "Too much at once. I want one priority, and the rest parked.",
      "Narrowing down: the obstacle comes first. Park the rest.",
    ],
    success: [
      "{task} is off the list: {result}",
      "Big one closed. {task}: {result} On to the next.",
      "Tick {task} off the plan: {result}",
    ],
    needsIteration: [
      "Review {task} is in, and it means another round: {result}",
      "Not there yet. {task} sends it back: {result}",
    ],
    checkIn: {
      inspired: [
        "{colleague}, you have momentum. Spend it on the top priority.",
        "Good pace, {colleague}. Let's stay aligned.",
      ],
      focused: [
        "Quick sync, {colleague}: keep going, and flag any change of plan.",
        "{colleague}, steady on. Shout if priorities clash.",
      ],
      tired: [
        "{colleague}, park what can wait. One priority is enough.",
        "Ease off, {colleague}. Hand off the small stuff.",
      ],
      strained: [
        "{colleague}, name the blocker and drop the rest.",
        "One thing only, {colleague}. The rest can be replanned.",
      ],
      burned_out: ["{colleague}, stop and hand off. The plan can bend."],
    },
    standup: {
      inspired: [
        "Plenty in the tank. Let's pull the schedule in.",
        "I want to get ahead of the plan today.",
        "Let's see what we can bring forward.",
      ],
      focused: ["Priorities are clear to me. We can do this.", "Head down, and on the plan. Keep it up, everyone."],
      tired: ["Short version.", "Priorities only."],
      strained: ["Parking everything but what's in the way.", "One priority today: what blocks us."],
      burned_out: ["Bare minimum.", "List only."],
    },
    done: ["📌 Off the list ({count}): {tasks}", "📌 Closed against the plan ({count}): {tasks}"],
    noneDone: ["Nothing off the list yet.", "Nothing closed against the plan."],
    failed: ["Needs a new plan ({count}): {tasks}", "Slipped ({count}), so let's realign: {tasks}"],
    blocked: ["Top priority, blocked: {tasks}", "In the way of the plan: {tasks}"],
    next: ["Next action: {action}", "First up: {action}"],
    nothingNext: ["Next action: none queued. Let's align on one.", "My list is clear. Give me the next priority."],
    needsRecovery: ["Park the big items until I've recharged.", "Plan around me for a bit."],
    fit: ["Hand me the big one.", "Room for a hard one. Put it first."],
  },
}
