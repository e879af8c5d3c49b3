import { taskId } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { MAX_SNAPSHOT_BYTES } from "../../core/limits.js"
import { parseInput } from "../../core/validate.js"
import { COMMIT_HASH } from "../../shared/local/refs.js"
import type { Stage } from "../mail/draft.js"
import { formatTaskId, requireTask } from "../work/tasks.js"
import { withRepository } from "./ref-repository.js"
import { SNAPSHOT_LIMIT, storeSnapshot } from "./snapshots.js"

/** Only the sender's side can see files and commits, so it checks those refs. The receipt says if it didn't. */
export const checkRef: Stage = async ({ envelope, content, notes, via }, context) => {
  const { tx } = context
  const { ref } = content
  if (envelope.snapshot && ref?.type !== "file") {
    const hint = "Add one, as in file:notes.md."
    throw new EarshotError("invalid_input", "a snapshot needs a ref that names its file.", hint)
  }
  if (!ref || via === "hub") return

  content.ref = withRepository(context, ref, envelope.ref?.repository)
  if (ref.type === "task") ref.value = formatTaskId(await requireTask(tx, parseInput(taskId, ref.value)))
  if (ref.type === "commit" && !COMMIT_HASH.test(ref.value))
    notes.push("The commit was not checked. Its full hash would mean the same everywhere.")
  if (ref.type !== "file") return

  if (envelope.snapshot) content.snapshot = await storeSnapshot(tx, envelope.snapshot)
  else notes.push("The file was not checked or kept: the hub reads no files, and no snapshot came with it.")
  if (content.snapshot && content.snapshot.size > MAX_SNAPSHOT_BYTES)
    notes.push(`The file is past ${SNAPSHOT_LIMIT}, so only its hash is kept.`)
}
