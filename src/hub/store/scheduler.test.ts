import { expect, test } from "vitest"
import { interceptCommits, onEachDatabase } from "../../../test/support/databases.js"
import { startStore } from "../../../test/support/store.js"
import { eventType } from "../../contract/event.js"
import { diskFull } from "../../core/file-errors.js"
import { Scheduler } from "./scheduler.js"
import { cancelTimer, setTimer, setTimerSuspended } from "./timers.js"

const rang = eventType("test.rang")
const timer = (subject) => ({ kind: "test", subject })

onEachDatabase((dialect) => {
  async function startScheduler(afterRinging) {
    const parts = await startStore(dialect)
    const { store, clock, sql } = parts
    const start = clock.now()
    const faults = []
    const scheduler = new Scheduler(
      store,
      clock,
      { error: (_, fault) => faults.push(fault) },
      async (tx, { subject }) => {
        tx.emit(rang, {}, [subject, (tx.now - start) / 1000])
        afterRinging?.(subject, tx.now - start)
      },
    )
    return {
      ...parts,
      scheduler,
      faults,
      set: (subject, seconds, options) =>
        store.write((tx) => setTimer(tx, timer(subject), start + seconds * 1000, options)),
      /** Each committed firing, as its subject and its second. */
      fired: async () => (await sql("select data from events order by seq")).map(({ data }) => JSON.parse(data)),
    }
  }

  test("timers fire once each, on time and in order, unless they are moved or cancelled", async () => {
    const { store, clock, scheduler, set, fired } = await startScheduler()
    for (const [subject, seconds] of [
      [1, 30],
      [2, 10],
      [3, 5],
      [4, 1],
      [3, 20],
    ])
      await set(subject, seconds)
    await store.write((tx) => cancelTimer(tx, timer(4)))
    expect(scheduler.hasWorkAhead).toBe(true)
    await clock.advance("1h")
    expect(await fired()).toEqual([
      [2, 10],
      [3, 20],
      [1, 30],
    ])
    expect(scheduler.hasWorkAhead).toBe(false)
  })

  test("a suspended timer keeps the time that it had left, however often it is suspended", async () => {
    const { store, clock, set, fired } = await startScheduler()
    await set(1, 30)
    for (const suspended of [true, true, false, false]) {
      await clock.advance("10s")
      await store.write((tx) => setTimerSuspended(tx, timer(1), suspended))
    }
    await clock.advance("1h")
    expect(await fired()).toEqual([[1, 50]])
  })

  test("a timer in waking time skips a sleep, and one on the wall clock doesn't", async () => {
    const { clock, set, fired } = await startScheduler()
    await set(1, 100, { wakingTime: true })
    await set(2, 100)
    await clock.advance("60s")
    await clock.sleep("1000s")
    await clock.advance("1h")
    expect(await fired()).toEqual([
      [2, 1060],
      [1, 1100],
    ])
  })

  test("a timer that could wait keeps the hub running once it is set as one that can't", async () => {
    const { scheduler, set } = await startScheduler()
    await set(1, 10, { canWait: true })
    expect(scheduler.hasWorkAhead).toBe(false)
    await set(1, 20)
    expect(scheduler.hasWorkAhead).toBe(true)
  })

  test("more timers than one transaction takes all fire", async () => {
    const { clock, set, fired } = await startScheduler()
    await Promise.all(Array.from({ length: 450 }, (_, subject) => set(subject, 1)))
    await clock.advance("1s")
    expect(await fired()).toHaveLength(450)
  })

  test("a timer that fails is logged and tried again later, and holds up no other", async () => {
    const { clock, set, fired, faults } = await startScheduler((subject, elapsed) => {
      if (subject === 1 && elapsed === 1000) throw new Error("no")
    })
    await Promise.all([set(1, 1), set(2, 1)])
    await clock.advance("1h")
    expect([await fired(), faults]).toEqual([
      [
        [2, 1],
        [1, 61],
      ],
      ["a timer failed"],
    ])
  })

  test("a timer that falls due while the disk is full fires once there is room", async () => {
    const { database, clock, set, fired } = await startScheduler()
    await set(1, 1)
    const mend = interceptCommits(database, () => Promise.reject(diskFull("/state")))
    await clock.advance("10s")
    mend()
    await clock.advance("1h")
    expect(await fired()).toEqual([[1, 11]])
  })
})
