import type { CheckAttempt } from "../../../src/contract/check.js"
import { shortCommit } from "../../../src/contract/wording/check.js"
import { formatDuration } from "../../../src/core/duration.js"
import { linesOf, printable } from "../../../src/core/text.js"
import type { Task } from "../../api/types.js"
import { Badge, type Tone } from "../../components/badge.js"
import { ConfirmButton } from "../../components/confirm.js"
import { CodeBlock } from "../../components/markdown.js"
import { Section } from "../../components/section.js"
import { RelativeTime } from "../../components/time.js"
import { humanize } from "../../lib/format.js"
import { Notice } from "./notice.js"

const TONES: Record<CheckAttempt["outcome"], Tone> = {
  passed: "green",
  failed: "red",
  timed_out: "red",
  skipped: "amber",
}

export function TaskCheck({ task: { id, check, result, finishedAt } }: { task: Task }) {
  if (!check) return null
  const { commit, obstacle, attempts } = check
  return (
    <Section title="Check">
      {commit && obstacle && <Notice tone="amber" title={`Can't be checked, since ${printable(obstacle)}.`} />}
      {commit && !obstacle && <Notice tone="blue" title={`The check of ${shortCommit(commit)} is under way.`} />}
      {attempts.length > 0 && (
        <div className="fold-list">
          {attempts.toReversed().map((attempt, index) => (
            <Attempt key={attempt.at} attempt={attempt} isLatest={index === 0} />
          ))}
        </div>
      )}
      {result !== null && !finishedAt && (
        <div className="row">
          <ConfirmButton
            title={`Accept ${id} unchecked?`}
            confirmLabel="Accept it"
            consequence={
              <p>It is done without a passed check, and the tasks after it start. This can't be taken back.</p>
            }
            onConfirm={(mutate) => mutate("finishTask", { id })}
          >
            Accept it unchecked
          </ConfirmButton>
        </div>
      )}
    </Section>
  )
}

function Attempt({ attempt, isLatest }: { attempt: CheckAttempt; isLatest: boolean }) {
  const { outcome, commit, command, duration, at, output } = attempt
  return (
    <details open={isLatest && TONES[outcome] === "red"}>
      <summary>
        <Badge tone={TONES[outcome]}>{humanize(outcome)}</Badge>
        <span className="grow">
          <code>{shortCommit(commit)}</code> {outcome !== "skipped" && `after ${formatDuration(duration)}`}
        </span>
        <RelativeTime className="meta" at={at} />
      </summary>
      <div className="check-output stack">
        {command && <code>{printable(command)}</code>}
        {output ? (
          <CodeBlock>
            <span>{linesOf(output.trimEnd()).join("\n")}</span>
          </CodeBlock>
        ) : (
          <p className="meta">{outcome === "skipped" ? "It didn't run to its end." : "It printed nothing."}</p>
        )}
      </div>
    </details>
  )
}
