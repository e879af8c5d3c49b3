import type { ReactNode } from "react"
import { counted, oneLine } from "../../../src/core/text.js"
import { useOverview } from "../../api/overview.js"
import type { Pair } from "../../api/types.js"
import { hueAt } from "../../components/avatar.js"
import { useWidth } from "../../hooks/use-element-width.js"

/** More than this get dots, and names that stand out from the ring like spokes. */
const FEW = 10

interface Props {
  names: string[]
  pairs: Pair[]
  chosen: string
  onChoose(name: string): void
}

/** The agents on a ring, with a line for each pair. The list beside it says the same, and takes the keyboard. */
export function Web({ names, pairs, chosen, onChoose }: Props): ReactNode {
  const [box, width] = useWidth()
  const { members } = useOverview()
  const isCrowded = names.length > FEW
  const size = Math.min(width, isCrowded ? 640 : 460)
  const radius = size / 2 - (isCrowded ? 72 : 56)
  const angleOf = (name: string) =>
    (names.indexOf(name) / names.length - (names.length === 2 ? 0.5 : 0.25)) * 2 * Math.PI
  const at = (name: string, share = 1) =>
    [Math.cos(angleOf(name)) * radius * share, Math.sin(angleOf(name)) * radius * share] as const
  const busiest = Math.max(1, ...pairs.map(({ interactions }) => interactions))

  return (
    <div ref={box} className="web">
      {size > 0 && (
        <svg
          width={size}
          height={size}
          viewBox={`${-size / 2} ${-size / 2} ${size} ${size}`}
          data-crowded={isCrowded || undefined}
          role="img"
          aria-label={`${counted(pairs.length, "pair")} among ${counted(names.length, "agent")}`}
        >
          {pairs.toReversed().map(({ members: [a = "", b = ""], level, interactions }) => (
            <path
              key={`${a} ${b}`}
              d={isCrowded ? `M${at(a)}C${at(a, 0.55)} ${at(b, 0.55)} ${at(b)}` : `M${at(a)}L${at(b)}`}
              strokeWidth={1 + (isCrowded ? 2 : 5) * Math.sqrt(interactions / busiest)}
              data-level={level}
              data-faint={(chosen && chosen !== a && chosen !== b) || undefined}
            />
          ))}
          {names.map((name) => {
            const [x, y] = at(name)
            const turn = (angleOf(name) * 180) / Math.PI
            return (
              <g
                key={name}
                transform={`translate(${x} ${y})`}
                style={hueAt(members.findIndex((one) => one.name === name))}
                data-chosen={name === chosen || undefined}
                onPointerUp={() => onChoose(name)}
              >
                <circle r={isCrowded ? 4.5 : 19} data-dot={isCrowded || undefined} />
                {!isCrowded && <text className="initial">{[...name][0]?.toUpperCase()}</text>}
                {!isCrowded && <text y={y < -1 ? -33 : 33}>{oneLine(name, 14)}</text>}
                {isCrowded && (
                  <text
                    className="spoke"
                    transform={`rotate(${x < 0 ? turn + 180 : turn})`}
                    x={x < 0 ? -10 : 10}
                    data-left={x < 0 || undefined}
                  >
                    {oneLine(name, 10)}
                  </text>
                )}
              </g>
            )
          })}
        </svg>
      )}
    </div>
  )
}
