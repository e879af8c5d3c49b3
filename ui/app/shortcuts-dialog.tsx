import { Dialog } from "../components/dialog.js"
import { VIEWS } from "./views.js"

const SHORTCUTS: [string, string[]][] = [
  ...VIEWS.map(({ title, key }): [string, string[]] => [`Go to ${title}`, ["G", key.toUpperCase()]]),
  ["Search", ["/"]],
  ["Next, previous item", ["J", "K"]],
  ["Pick an option", ["1–9"]],
  ["Approve, or let it go on", ["A"]],
  ["Reject, or dismiss", ["X"]],
  ["Undo that", ["U"]],
  ["Reply", ["R"]],
  ["Open", ["O"]],
  ["Write a message, or add a task", ["C"]],
  ["Leave a field, or dismiss a toast", ["Esc"]],
  ["Settings", [","]],
]

export function ShortcutsDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts stack">
        {SHORTCUTS.map(([effect, keys]) => (
          <div key={effect} className="row">
            <dt className="grow">{effect}</dt>
            {keys.map((key) => (
              <dd key={key}>
                <kbd>{key}</kbd>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Dialog>
  )
}
