import { dialogOpened, dialogReleased } from "../../../contract/events/dialogs.js"
import type { dialogOperations } from "../../../contract/operations/dialogs.js"
import { DIALOG_ID_PREFIX } from "../../../contract/wording/dialog.js"
import { shortId } from "../../../core/ids.js"
import type { Context, Handlers, WriteContext } from "../../team/context.js"
import { areDialogsRemote, heldDialogsOf } from "../../team/held-dialogs.js"
import type { HeldDialog, Session } from "../../team/sessions.js"
import { enterState } from "../lifecycle.js"

// With `dialogs: remote`, the hook that reports a dialog stays, and holds it:
//
//   holdDialog ──▶ open ── a human's answerDialog ──▶ answered ── awaitDialog returns ──▶ releaseDialog
//
// A held dialog is a part of its session's row, so it outlasts a hub. It has an id of its own, which only its hook
// waits for, so no answer can reach another dialog. The hook alone knows whether the dialog is still open in its window.

export function findHeldDialog({ sessions }: Context, id: string): { session: Session; dialog: HeldDialog } | null {
  for (const session of sessions.all) {
    const dialog = session.heldDialogs?.find((one) => one.id === id)
    if (dialog) return { session, dialog }
  }
  return null
}

/** For a dialog that has had its answer. `enterState` keeps the session waiting if another is open. */
export async function resumeWork(change: WriteContext, session: Session): Promise<void> {
  if (session.state === "waiting") await enterState(change, session, "working", { seenAt: change.tx.now })
}

/** These calls store no result, which could hold a human's words, and are safe to repeat as they are. */
const FOR_HOOKS = { skipsPresence: true, repeat: { keep: () => undefined } }

export const holdingHandlers = {
  holdDialog: {
    ...FOR_HOOKS,
    async run(call, { session: ref, hook, folder, request }) {
      const { tx, roster, sessions } = call
      const session = sessions.find(ref)
      // A headless run has no dialog, and goes on at once without the permission.
      if (!session || session.isHeadless || !(await areDialogsRemote(call))) return { held: null }
      const others = heldDialogsOf(session)
      const known = others.find((one) => one.hook.pid === hook.pid)
      if (known) return { held: { id: known.id, window: session.process } }

      const id = DIALOG_ID_PREFIX + shortId(8)
      await sessions.update(tx, session, { heldDialogs: [...others, { id, hook, folder, request, since: tx.now }] })
      tx.emit(dialogOpened, { actor: roster.get(session.member) }, { dialog: id, kind: request.kind })
      return { held: { id, window: session.process } }
    },
  },

  awaitDialog: {
    ...FOR_HOOKS,
    async run(call, { id }) {
      const found = findHeldDialog(call, id)
      if (!found || found.dialog.answer || call.wait.isOver) return { answer: found?.dialog.answer ?? null }
      return call.wait.park(found.session.member, { for: "dialog" })
    },
  },

  releaseDialog: {
    ...FOR_HOOKS,
    async run(call, { id, why }) {
      const { tx, roster, sessions } = call
      const found = findHeldDialog(call, id)
      if (!found) return {}
      const heldDialogs = heldDialogsOf(found.session).filter((one) => one.id !== id)
      const session = await sessions.update(tx, found.session, { heldDialogs })
      tx.emit(dialogReleased, { actor: roster.get(session.member) }, { dialog: id, why })
      tx.toNotify.add(session.member)
      if (why === "closed") await resumeWork(call, session)
      // The window shows the dialog now, and an answer that came in the same instant has not reached it.
      if (why === "attended" && found.dialog.answer) await enterState(call, session, "waiting")
      return {}
    },
  },
} satisfies Partial<Handlers<typeof dialogOperations>>
