import { errorCode } from "../../core/errors.js"
import { type Connection, isDatabaseFailure, SPOILED } from "./database.js"

/** A connection on which one statement that fails makes all later ones fail too, even if its error was swallowed. */
export function spoiledByAnyFailure(connection: Connection): Connection {
  let failure: unknown
  const spoil = (cause: unknown): never => {
    failure = isDatabaseFailure(errorCode(cause))
      ? cause
      : Object.assign(new Error("a statement of this batch failed", { cause }), { code: SPOILED })
    throw failure
  }
  const guarded = <Result>(statement: () => Promise<Result>) =>
    failure ? Promise.reject(failure) : statement().catch(spoil)
  return {
    dialect: connection.dialect,
    query: (sql, parameters) => guarded(() => connection.query(sql, parameters)),
    pipeline: (steps) => guarded(() => connection.pipeline(steps)),
    script: (sql) => guarded(() => connection.script(sql)),
    stream: (sql) => connection.stream(sql),
  }
}
