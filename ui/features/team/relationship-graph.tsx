import { counted, oneLine } from "../../../src/core/text.js"
import { useOverview } from "../../api/overview.js"
import type { Pair } from "../../api/types.js"
import { hueStyle } from "../../components/avatar.js"
import { useElementWidth } from "../../hooks/use-element-width.js"

/** With more agents than this, each is drawn as a dot with a radial label. */
const MAX_UNCROWDED = 10

export const LEVEL_TONES = { good: "green", fair: undefined, poor: "red" } as const

interface Props {
  names: string[]
  pairs: Pair[]
  selected: string
  onSelect(name: string): void
}

/** The agents on a ring, with a line for each pair. The list beside the graph is its accessible equivalent. */
export function RelationshipGraph({ names, pairs, selected, onSelect }: Props) {
  const [container, width] = useElementWidth()
  const { members } = useOverview()
  const isCrowded = names.length > MAX_UNCROWDED
  const size = Math.min(width, isCrowded ? 640 : 460)
  const radius = size / 2 - (isCrowded ? 72 : 56)
  const angleOf = (name: string) =>
    (names.indexOf(name) / names.length - (names.length === 2 ? 0.5 : 0.25)) * 2 * Math.PI
  const pointOf = (name: string, share = 1) =>
    [Math.cos(angleOf(name)) * radius * share, Math.sin(angleOf(name)) * radius * share] as const
  const busiest = Math.max(1, ...pairs.map(({ interactions }) => interactions))

  return (
    <div ref={container} className="graph">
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
              d={
                isCrowded
                  ? `M${pointOf(a)}C${pointOf(a, 0.55)} ${pointOf(b, 0.55)} ${pointOf(b)}`
                  : `M${pointOf(a)}L${pointOf(b)}`
              }
              strokeWidth={1 + (isCrowded ? 2 : 5) * Math.sqrt(interactions / busiest)}
              data-level={level}
              data-tone={LEVEL_TONES[level]}
              data-faint={(selected && selected !== a && selected !== b) || undefined}
            />
          ))}
          {names.map((name) => {
            const [x, y] = pointOf(name)
            const degrees = (angleOf(name) * 180) / Math.PI
            return (
              <g
                key={name}
                transform={`translate(${x} ${y})`}
                style={hueStyle(members.findIndex((member) => member.name === name))}
                data-selected={name === selected || undefined}
                onPointerUp={() => onSelect(name)}
              >
                <circle r={isCrowded ? 4.5 : 19} data-dot={isCrowded || undefined} />
                {!isCrowded && <text className="initial">{[...name][0]?.toUpperCase()}</text>}
                {!isCrowded && <text y={y < -1 ? -33 : 33}>{oneLine(name, 14)}</text>}
                {isCrowded && (
                  <text
                    className="radial-label"
                    transform={`rotate(${x < 0 ? degrees + 180 : degrees})`}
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
