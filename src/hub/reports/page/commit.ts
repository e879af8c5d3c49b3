import type { pageOperations } from "../../../contract/operations/page.js"
import { errorCode } from "../../../core/errors.js"
import { repositoriesOf } from "../../../shared/local/repositories.js"
import type { Handler } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { type GitText, readHistory } from "../../work/code/read-history.js"

const MAX_BYTES = 200_000

function showCommit(root: string, hash: string): Promise<GitText> {
  const args = ["show", "--no-show-signature", "--format=medium", "--patch", "-M", `${hash}^{commit}`, "--"] as const
  return readHistory(root, args, { what: hash, maxBytes: MAX_BYTES })
}

/** A hash means the same in every repository, so the first that has it will do. */
async function showFromAny([root = "", ...others]: readonly string[], hash: string): Promise<GitText> {
  try {
    return await showCommit(root, hash)
  } catch (cause) {
    if (errorCode(cause) !== "not_found" || others.length === 0) throw cause
    return showFromAny(others, hash)
  }
}

export const commitHandler: Handler<typeof pageOperations.commit, GitText> = {
  async prepare({ read }, { hash }) {
    const roots = repositoriesOf(await read(async (call) => requireRepository(call))).map(({ root }) => root)
    return showFromAny(roots, hash)
  },
  run: async (_call, _input, commit) => commit,
}
