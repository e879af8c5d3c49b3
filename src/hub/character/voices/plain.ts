import type { Lines, Mood, Occasion, Voice } from "../../../contract/settings/voice.js"

/** The default voice, which also supplies the lines that other voices lack. */
export const plain: Voice & { lines: Record<Occasion, Lines>; moods: Record<Mood, string> } = {
  tone: "neutral and direct",
  style: "short sentences, the main point first",
  emoji: "none",
  phrases: [],
  never: [],
  moods: {
    inspired: "suggest an improvement where you see one",
    focused: "be steady and to the point",
    tired: "keep it short",
    strained: "speak only of what is in the way",
    burned_out: "give the essentials and nothing else",
  },
  lines: {
    low: ["My energy is at {energy}. {buffer} is my buffer, and {command} sends me to rest."],
    lowWithNoBuffer: ["My energy is at {energy}, and I have no buffer."],
    rest: ["I am resting, and expect to be back {return}. {buffer} stands in."],
    back: ["I am back, with energy at {energy}. {trouble}"],
    inspired: ["I am in good shape again, and can take on hard work."],
    strained: ["I am strained. One thing at a time would help."],
    success: ["{task} is done: {result}"],
    needsIteration: ["The review {task} is done, and asks for more: {result}"],
    checkIn: {
      inspired: ["Checking in, {colleague}. No reply needed."],
      focused: ["Checking in, {colleague}. No reply needed."],
      tired: ["You seem tired, {colleague}. You can hand a task off. No reply needed."],
      strained: ["You seem strained, {colleague}. Say what is in the way, if anything is."],
      burned_out: ["You seem worn out, {colleague}. Hand off what can be handed off."],
    },
    standup: [],
    done: ["Done ({count}): {tasks}"],
    noneDone: ["Done: nothing"],
    failed: ["Failed ({count}): {tasks}"],
    blocked: ["Blocked: {tasks}"],
    next: ["Next: {action}"],
    nothingNext: ["Next: nothing is waiting"],
    needsRecovery: ["Needs time to recover."],
    fit: ["Fit for hard work."],
  },
}
