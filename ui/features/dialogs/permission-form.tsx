import { type FormEvent, useRef } from "react"
import type { DialogRequest, OpenDialog } from "../../../src/contract/dialog.js"
import { TOO_LONG_TO_ALLOW } from "../../../src/contract/wording/dialog.js"
import type { HubMutation } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { useDraft } from "../../hooks/use-draft.js"
import { ExactText } from "./exact-text.js"
import { useHasSettled } from "./use-has-settled.js"

interface Props {
  dialog: OpenDialog
  request: Extract<DialogRequest, { kind: "permission" }>
  mutation: HubMutation
}

/** The buttons come after the whole input, which doesn't scroll by itself, and no key presses them. */
export function PermissionForm({ dialog: { id, folder }, request, mutation: { mutate, isPending } }: Props) {
  const { tool, input, isCut, subagent } = request
  const draft = useDraft(`need ${id}`, { text: "" })
  const [reason, setReason] = [draft.value.text, (text: string) => draft.set({ text })]
  const form = useRef<HTMLFormElement>(null)
  const isReady = useHasSettled(form) && !isPending
  // A reason shows that the person means to deny, and an approval would drop it.
  const mayAllow = isReady && !reason.trim()

  async function deny(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (isReady && (await mutate("answerDialog", { id, decision: "deny", reason }))) setReason("")
  }

  return (
    <>
      <p>
        {subagent === undefined ? "It" : "Its subagent"} {subagent && <ExactText text={`${subagent} `} />}asks to use{" "}
        <strong>
          <ExactText text={tool} />
        </strong>
        , while working in <ExactText text={folder} />.
      </p>
      <dl className="tool-input">
        {input.map(({ name, text }) => (
          <div key={name}>
            <dt>
              <ExactText text={name} />
            </dt>
            <dd>
              <ExactText text={text} />
            </dd>
          </div>
        ))}
      </dl>
      {isCut && <p className="amber">{TOO_LONG_TO_ALLOW}</p>}
      <form ref={form} className="dialog-actions" onSubmit={deny}>
        <input
          type="text"
          aria-label="Reason to deny"
          placeholder="Reason to deny (optional)"
          data-hotkey="r"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
        <Button type="submit" aria-disabled={!isReady}>
          Deny
        </Button>
        {!isCut && (
          <Button
            variant="primary"
            aria-disabled={!mayAllow}
            onClick={() => mayAllow && mutate("answerDialog", { id, decision: "allow" })}
          >
            Allow once
          </Button>
        )}
      </form>
    </>
  )
}
