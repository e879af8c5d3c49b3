import * as z from "zod"
import { durationSetting, fields, fraction, share, switchable } from "../fields.js"

/** How much a need or a relationship moves. */
function step(fallback: number) {
  return z.number().min(-1).max(1).default(fallback)
}

function group<Shape extends z.ZodRawShape>(shape: Shape) {
  return fields(shape).prefault({} as never)
}

// Each `recovery` is the share of a need that comes back in one idle minute.
export const character = switchable({
  energy: group({
    low: step(-0.02),
    medium: step(-0.05),
    high: step(-0.1),
    critical: step(-0.15),
    recovery: share.default(0.008),
  }),
  focus: group({ switch: step(-0.08), interrupted: step(-0.05), task: step(-0.01), recovery: share.default(0.012) }),
  morale: group({
    failure: step(-0.1),
    success: step(0.03),
    hardSuccess: step(0.08),
    thanked: step(0.03),
    recovery: share.default(0.004),
  }),
  social: group({
    alone: step(-0.03),
    together: step(0.05),
    checkInSent: step(0.03),
    checkInReceived: step(0.02),
    recovery: share.default(0.002),
  }),
  knowledge: group({
    task: step(-0.01),
    newIntent: step(-0.04),
    newIntentFailure: step(-0.1),
    recovery: share.default(0.001),
  }),
  patience: group({ setback: step(-0.08), unblocked: step(0.04), recovery: share.default(0.01) }),
  signals: group({ floor: fraction.default(0.2), exhausted: fraction.default(0.05) }),
  moods: group({
    inspired: fraction.default(0.8),
    focused: fraction.default(0.6),
    tired: fraction.default(0.4),
    strained: fraction.default(0.2),
  }),
  rest: group({ below: fraction.default(0.2), until: fraction.default(0.5), atLeast: durationSetting("15m") }),
  lines: group({ lowBelow: fraction.default(0.3), lowEvery: durationSetting("30m"), moodEvery: durationSetting("1h") }),
  checkIns: switchable({ below: fraction.default(0.3), every: durationSetting("4h") }),
  relationships: group({
    start: group({
      trust: fraction.default(0.5),
      rapport: fraction.default(0.5),
      respect: fraction.default(0.5),
      friction: fraction.default(0),
      familiarity: fraction.default(0.1),
    }),
    message: group({ familiarity: step(0.005) }),
    gratitude: group({ rapport: step(0.03), trust: step(0.01) }),
    thanked: group({ rapport: step(0.02) }),
    disagreement: group({ friction: step(0.02), respect: step(0.01) }),
    answered: group({ trust: step(0.01) }),
    timedOut: group({ trust: step(-0.02) }),
    good: fraction.default(0.6),
    fair: fraction.default(0.4),
  }),
  handoffs: group({
    noteOnly: fraction.default(0.7),
    brief: fraction.default(0.4),
    evidenceBelow: fraction.default(0.6),
  }),
})

export type CharacterSettings = NonNullable<z.output<typeof character>>
