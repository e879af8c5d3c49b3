import { setImmediate as settle } from "node:timers/promises"
import { expect, test } from "vitest"
import { ManualClock } from "../../../../test/support/manual-clock.js"
import { keepAliveStream } from "./keep-alive.js"

test("a silent stream sends keep-alives, and pulls no chunk before the last was read", async () => {
  const clock = new ManualClock()
  let answer = (_) => {}
  let wasTaken = false
  async function* chunks() {
    yield await new Promise((resolve) => {
      answer = resolve
    })
    wasTaken = true
  }
  const reader = keepAliveStream(chunks(), " ", clock).getReader()
  const readAfter = async (action) => {
    const reading = reader.read()
    await settle()
    await action()
    return (await reading).value?.toString()
  }
  expect(await readAfter(() => clock.advance("25s"))).toBe(" ")
  expect(await readAfter(() => clock.advance("25s"))).toBe(" ")
  expect(await readAfter(() => answer("{}"))).toBe("{}")
  expect(wasTaken).toBe(false)
  expect(await readAfter(() => {})).toBeUndefined()
  expect(wasTaken).toBe(true)
})
