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
  const after = async (happening) => {
    const reading = reader.read()
    await settle()
    await happening()
    return (await reading).value?.toString()
  }
  expect(await after(() => clock.advance("25s"))).toBe(" ")
  expect(await after(() => clock.advance("25s"))).toBe(" ")
  expect(await after(() => answer("{}"))).toBe("{}")
  expect(wasTaken).toBe(false)
  expect(await after(() => {})).toBeUndefined()
  expect(wasTaken).toBe(true)
})
