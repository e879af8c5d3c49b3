import { ConfirmButton } from "../../components/confirm.js"

export function DiscardButton({
  what,
  label = "Discard",
  onDiscard,
}: {
  what: string
  label?: string
  onDiscard(): void
}) {
  return (
    <ConfirmButton
      title={`Discard ${what}?`}
      consequence={<p>What you wrote can't be brought back.</p>}
      confirmLabel="Discard it"
      onConfirm={async () => onDiscard()}
    >
      {label}
    </ConfirmButton>
  )
}
