import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { workspaceLayer } from "../adapters/config/workspace.ts"
import { decide } from "../evidence/triage/decide.ts"
import { deliver } from "../evidence/triage/delivery.ts"
import { WorkLedgerLive } from "../evidence/work-ledger/live.ts"
import { everyItem } from "../evidence/work-ledger/pages.ts"
import { InvalidInput, StorageFailed } from "../kernel/model/failure.ts"
import { type Question, type Queue, QUEUES, TRIAGE_DECISIONS, type TriageDecision } from "../kernel/model/question.ts"
import { plural, shellWord, visible } from "../kernel/model/text.ts"
import { WorkLedger } from "../kernel/services/work-ledger.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { findAdapter } from "../kernel/settings/unit.ts"
import { adapterWord, command, flag, group, optionalFlag, word } from "./frame/command.ts"

const services = Layer.provideMerge(
  WorkLedgerLive,
  Layer.suspend(() => workspaceLayer()),
)

const linesOf = ({ id, adapter, unit, queue, field, change, fixtures, seen, ...more }: Question): Array<string> => {
  const what = queue === "diverged" ? `${field}: ${change} in ${plural(fixtures, "fixture")}` : field
  const ruling = more.decision && `${more.decision.decision} by ${more.decision.author}: ${more.decision.reason}`
  return [
    `  ${id}  ${adapter}/${unit}  ${what}`,
    `    seen in ${plural(seen, "verdict")}, last in ${visible(more.evidenceBundleUrl)}`,
    ...(ruling === null ? [] : [`    ${more.open ? "back after it was decided" : "decided"} ${ruling}`]),
  ]
}

const queueLines = (queue: Queue, questions: ReadonlyArray<Question>): Array<string> => {
  const queued = questions.filter((question) => question.queue === queue)
  const title = `${queue.toUpperCase()}: ${plural(queued.length, "question")}`
  return queued.length === 0 ? [] : [title, ...queued.flatMap(linesOf), ""]
}

const list = command(
  "list",
  { summary: "List the open questions, by queue.", example: "harness triage list shop" },
  {
    adapter: Args.withDefault(adapterWord, undefined),
    all: Options.boolean("all").pipe(Options.withDescription("List the decided ones too.")),
  },
  ({ adapter, all }) =>
    Effect.gen(function* () {
      const work = yield* WorkLedger
      const pages = everyItem((paging) => work.questions({ ...paging, adapter, only: all ? undefined : "open" }))
      const questions = [...(yield* Stream.runCollect(pages))]
      // A shared work-ledger may hold adapters that this workspace does not.
      if (adapter !== undefined && questions.length === 0) yield* findAdapter((yield* Workspace).settings, adapter)
      const open = questions.find((question) => question.open)
      const next =
        open === undefined
          ? "No question is open. Next: `harness report`."
          : `Next: \`harness explain ${open.verdictId}\`, then \`harness triage decide ${open.id} ${TRIAGE_DECISIONS.join("|")} --reason TEXT\`.`
      return {
        json: { questions },
        text: [...QUEUES.flatMap((queue) => queueLines(queue, questions)), next].join("\n"),
      }
    }).pipe(Effect.provide(services)),
)

const nextAfter = (decision: TriageDecision, { adapter, unit, queue, field }: Question): string => {
  const verify = `\`harness verify ${adapter} ${unit}\``
  if (decision === "regression") return `Mend it, then run ${verify}.`
  if (queue === "unverifiable") return `The unit promotes only once ${verify} gives PARITY.`
  const rule = `harness normalize add ${shellWord(field)} --adapter ${adapter} --kind KIND --reason TEXT`
  return `To stop it counting, run \`${rule}\`, then ${verify}.`
}

const decideCommand = command(
  "decide",
  {
    summary: "Close a question, with a reason. A decision never changes a verdict.",
    example: 'harness triage decide q-3f1a9c0b77de regression --reason "Tax is rounded twice"',
  },
  {
    id: word("question", "An id from `harness triage list`."),
    decision: Args.choice<TriageDecision>(
      TRIAGE_DECISIONS.map((name) => [name, name]),
      { name: "decision" },
    ).pipe(Args.withDescription(`One of: ${TRIAGE_DECISIONS.join(", ")}.`)),
    reason: flag("reason", "Why."),
    by: optionalFlag("by", "Who decides. Git's user when left out."),
  },
  ({ id, decision, reason, by }) =>
    Effect.gen(function* () {
      const ruling = { decision, reason, author: by?.trim() || (yield* (yield* Workspace).author) }
      const question = yield* decide(id, ruling)
      const text = `${id} is decided: ${decision}. The verdict stands.\n${nextAfter(decision, question)}`
      return { json: { id, ...ruling }, text }
    }).pipe(Effect.provide(services)),
)

const send = command(
  "send",
  { summary: "Hand the questions that still wait to the triage webhook.", example: "harness triage send" },
  {},
  () =>
    Effect.gen(function* () {
      const { triage } = (yield* Workspace).settings
      if (triage === undefined) {
        return yield* new InvalidInput({
          problem: "There is no webhook.",
          next: "Set `triage.webhook` in harness.config.ts.",
        })
      }
      const { delivered, problem } = yield* deliver(yield* WorkLedger, triage)
      const done = `${plural(delivered, "question")} delivered`
      if (problem !== undefined) {
        return yield* new StorageFailed({ action: `hand every question to the webhook (${done})`, cause: problem })
      }
      return { json: { delivered }, text: `${done}, and none waits. Next: \`harness triage list\`.` }
    }).pipe(Effect.provide(services)),
)

export default group("triage", [list, decideCommand, send])
