import { useState } from "react"
import { oneLine } from "../../../src/core/text.js"
import type { Entry } from "../../api/types.js"
import { IconButton } from "../../components/button.js"
import { ConfirmDialog } from "../../components/confirm.js"

export function WithdrawButton({ entry: { id, subject, text } }: { entry: Entry }) {
  const [isAsking, setIsAsking] = useState(false)
  return (
    <>
      <IconButton icon="close" label="Withdraw" onClick={() => setIsAsking(true)} />
      {isAsking && (
        <ConfirmDialog
          title="Withdraw this message?"
          consequence={
            <>
              <blockquote>{oneLine(subject ?? text, 200)}</blockquote>
              <p>Whoever hasn't been given it never will be. Whoever has is told that you withdrew it.</p>
            </>
          }
          confirmLabel="Withdraw it"
          onConfirm={(mutate) => mutate("withdraw", { id })}
          onClose={() => setIsAsking(false)}
        />
      )}
    </>
  )
}
