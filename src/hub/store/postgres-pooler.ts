import type pg from "pg"
import { EarshotError } from "../../core/errors.js"

// A hub listens for the other hubs and prepares its statements, so each of its connections must keep one session of
// the server's. A pooler in transaction mode lends a session for one transaction, and doesn't say so. It shows in the
// server's process ids: a connection gets another one than before, or the one that another connection has just had.

/** On a busy pooler, one round may look right by chance. */
const ROUNDS = 10

/** Throws if there is a pooler, and it is not in session mode. */
export async function isBehindPooler(pool: pg.Pool): Promise<boolean> {
  return withClient(pool, async (one) => {
    const own = await sessionOf(one)
    // A pooler makes up the process id that it greets a client with.
    if (own === Reflect.get(one, "processID")) return false
    await withClient(pool, async (other) => {
      for (let round = 0; round < ROUNDS; round++)
        if ((await sessionOf(one)) !== own || (await sessionOf(other)) === own) throw sharedSessionError()
    })
    return true
  })
}

export function sharedSessionError(): EarshotError {
  return new EarshotError(
    "database_refused",
    "the pooler in front of PostgreSQL is in transaction or statement mode, in which a hub can't listen for the others or prepare its statements.",
    "Set pool_mode = session for this database in PgBouncer, or give the address of PostgreSQL itself.",
  )
}

async function sessionOf(client: pg.ClientBase): Promise<number | undefined> {
  return (await client.query<{ pid: number }>("select pg_backend_pid() as pid")).rows[0]?.pid
}

/** Closes the connection afterwards, so that it holds no session of a pooler's. */
async function withClient<Result>(pool: pg.Pool, work: (client: pg.ClientBase) => Promise<Result>): Promise<Result> {
  const client = await pool.connect()
  return work(client).finally(() => client.release(true))
}
