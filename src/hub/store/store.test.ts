import { expect, test, vi } from "vitest"
import { interceptCommits, onEachDatabase } from "../../../test/support/databases.js"
import { startStore } from "../../../test/support/store.js"
import { eventType } from "../../contract/event.js"
import { EarshotError } from "../../core/errors.js"
import { diskFull } from "../../core/file-errors.js"
import { query } from "./query.js"

const noted = eventType("test.noted")
const selectTags = query(({ db }) => db.selectFrom("tags").select("tag"))
const removeTags = query(({ db }) => db.deleteFrom("tags"))

/** A job that writes a row and an event, and then does `last`. */
const note = (tag, last) => async (tx) => {
  await tx.insert("tags", [{ tag, message: 1 }])
  tx.emit(noted, {}, { tag })
  await last?.(tx)
  return tag
}

const outcomes = async (jobs) => (await Promise.allSettled(jobs)).map(({ value }) => value ?? "failed")

onEachDatabase((dialect) => {
  test("writes that arrive together share one commit", async () => {
    const { store, database } = await startStore(dialect)
    const commit = vi.fn()
    interceptCommits(database, commit)
    expect(await outcomes(["a", "b", "c"].map((tag) => store.write(note(tag))))).toEqual(["a", "b", "c"])
    expect(commit).toHaveBeenCalledOnce()
  })

  const refuse = () => Promise.reject(new EarshotError("conflict", "no"))
  const breakConstraint = (tx) => tx.insert("tags", [{ tag: "a", message: 1 }])

  test.for([
    ["is refused", refuse, false],
    ["is refused after a write, against its promise,", refuse, true],
    ["has a bug", () => Promise.reject(new Error("no")), false],
    ["breaks a constraint", breakConstraint, false],
    ["breaks a constraint without a savepoint", breakConstraint, true],
  ])("a job that %s is undone, and takes no other with it", async ([, fail, refusesBeforeWriting]) => {
    const { store, sql } = await startStore(dialect)
    const pauseAndFail = (tx) => {
      tx.team.paused = 1
      return fail(tx)
    }
    expect(
      await outcomes(
        [note("a"), note("b", pauseAndFail), note("c")].map((job) => store.write(job, { refusesBeforeWriting })),
      ),
    ).toEqual(["a", "failed", "c"])
    expect(await sql("select tag from tags order by tag")).toEqual([{ tag: "a" }, { tag: "c" }])
    expect(await sql("select seq, data from events order by seq")).toEqual([
      { seq: 1, data: '{"tag":"a"}' },
      { seq: 2, data: '{"tag":"c"}' },
    ])
    expect(await sql("select paused, head_seq from teams")).toEqual([{ paused: 0, head_seq: 2 }])
  })

  test("a write that fails is blamed on its own job, though the next job is refused before the error is known", async () => {
    const { store, sql } = await startStore(dialect)
    const jobs = [note("a"), note("b", breakConstraint), note("c", refuse), note("d")]
    expect(await outcomes(jobs.map((job) => store.write(job)))).toEqual(["a", "failed", "failed", "d"])
    expect(await sql("select tag from tags order by tag")).toEqual([{ tag: "a" }, { tag: "d" }])
  })

  test("a refusal reruns nothing if its job has a savepoint, or has written nothing", async () => {
    const { store } = await startStore(dialect)
    const neighbour = vi.fn(note("a"))
    await outcomes([
      store.write(neighbour),
      store.write(note("b", refuse)),
      store.write(refuse, { refusesBeforeWriting: true }),
    ])
    expect(neighbour).toHaveBeenCalledOnce()
  })

  test("a job that fails after a part of it has succeeded is undone whole", async () => {
    const { store, sql } = await startStore(dialect)
    const partThenFail = async (tx) => {
      await tx.savepoint(() => note("part", () => tx.all(selectTags))(tx))
      throw new Error("no")
    }
    const jobs = [note("a"), note("b", partThenFail), note("c")]
    expect(await outcomes(jobs.map((job) => store.write(job)))).toEqual(["a", "failed", "c"])
    expect(await sql("select tag from tags order by tag")).toEqual([{ tag: "a" }, { tag: "c" }])
  })

  test("writes keep their order, and a read sees them all", async () => {
    const { store } = await startStore(dialect)
    const seen = await store.write(async (tx) => {
      await note("before")(tx)
      await tx.run(removeTags)
      await note("after")(tx)
      return tx.all(selectTags)
    })
    expect(seen).toEqual([{ tag: "after" }])
  })

  test("a commit that fails fails all who shared it, is announced to nobody, and leaves the store usable", async () => {
    const { store, database, sql } = await startStore(dialect)
    const listener = vi.fn()
    store.onCommit(listener)
    const mend = interceptCommits(database, () => Promise.reject(diskFull("/state")))
    expect(await outcomes([store.write(note("a")), store.write(note("b"))])).toEqual(["failed", "failed"])
    expect(listener).not.toHaveBeenCalled()
    mend()
    await store.write(note("c"))
    expect(await sql("select seq, tag from events, tags")).toEqual([{ seq: 1, tag: "c" }])
  })

  test("a disk that fills in the middle of a batch fails the whole batch", async () => {
    const { store, sql } = await startStore(dialect)
    const jobs = [note("a"), note("b", () => Promise.reject(diskFull("/state"))), note("c")]
    expect(await outcomes(jobs.map((job) => store.write(job)))).toEqual(["failed", "failed", "failed"])
    expect(await sql("select tag from tags")).toEqual([])
  })

  test("a reader sees nothing of a write before its commit", async () => {
    const { store, sql } = await startStore(dialect)
    await store.write(note("a", async () => expect(await sql("select tag from tags")).toEqual([])))
    expect(await sql("select tag from tags")).toEqual([{ tag: "a" }])
  })

  test("two writers on one team number their events without gaps or repeats", async () => {
    const { store, another, sql } = await startStore(dialect)
    await Promise.all(
      [store, another()].map(async (writer, index) => {
        for (let count = 0; count < 20; count++) await writer.write(note(`${index}.${count}`))
      }),
    )
    expect(await sql("select count(*) as count, max(seq) as last from events")).toEqual([{ count: 40, last: 40 }])
  })

  test("a writer's cached value is loaded again after an undone write, or another writer's change of its tables", async () => {
    const { store, another } = await startStore(dialect)
    let loads = 0
    const load = (tx) => tx.all(selectTags).then(() => ++loads)
    const getCached = () => store.write((tx) => tx.cached(load))
    await getCached()
    await store.write(note("own"))
    expect(await getCached()).toBe(1)
    await outcomes([store.write(note("undone", () => Promise.reject(new Error("no"))))])
    expect(await getCached()).toBe(2)
    await another().write(async (tx) => tx.emit(noted, {}, {}))
    expect(await getCached()).toBe(2)
    await another().write(note("other"))
    await store.write(async (tx) => tx.emit(noted, {}, {}))
    expect(await getCached()).toBe(3)
  })

  test("a reader's cached value lasts until its tables change, and holds nothing uncommitted", async () => {
    const { store } = await startStore(dialect)
    const load = vi.fn((tx) => tx.all(selectTags))
    const getCached = () => store.read((tx) => tx.cached(load))
    await getCached()
    await store.write(async (tx) => tx.emit(noted, {}, {}))
    await store.write(note("new", async () => expect([await getCached(), load.mock.calls.length]).toEqual([[], 1])))
    expect(await getCached()).toEqual([{ tag: "new" }])
  })
})
