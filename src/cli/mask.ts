import * as Options from "@effect/cli/Options"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { workspaceLayer } from "../adapters/config/workspace.ts"
import { WorkLedgerLive } from "../evidence/work-ledger/live.ts"
import { InvalidInput } from "../kernel/model/failure.ts"
import { suggest } from "../kernel/model/nearest.ts"
import { plural, visible } from "../kernel/model/text.ts"
import { WorkLedger } from "../kernel/services/work-ledger.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { classesOf, findAdapter, unitsOf } from "../kernel/settings/unit.ts"
import { appendSignOff, readSignOffs, rulesHashOf, signOffFile } from "../lab/masking/sign-offs.ts"
import { adapterWord, command, flag, group, optionalFlag, word } from "./frame/command.ts"

const EXAMPLE = 'harness mask approve shop items --by "$USER" --reason "Reviewed the fields of /items"'

const filled = (name: string, text: string): Effect.Effect<string, InvalidInput> =>
  text.trim() === ""
    ? new InvalidInput({ problem: `A sign-off needs ${name}, and it is empty.`, next: `For example: ${EXAMPLE}` })
    : Effect.succeed(text.trim())

const approve = command(
  "approve",
  { summary: "Sign off today's masking rules for a fixture class, so that it can be recorded.", example: EXAMPLE },
  {
    adapter: adapterWord,
    name: word("class", "A fixture class. A unit that declares none has one of its own name."),
    by: optionalFlag("by", "Who signs. Git's user, then the login name, when left out."),
    reason: flag("reason", "What was reviewed, and why the masking is enough."),
    keepBinary: Options.boolean("keep-binary").pipe(
      Options.withDescription("Store bodies that cannot be inspected, unmasked, instead of only their digest."),
    ),
  },
  ({ adapter, name, keepBinary, ...given }) =>
    Effect.gen(function* () {
      const { root, settings, author } = yield* Workspace
      const adapterSettings = yield* findAdapter(settings, adapter)
      const units = unitsOf(adapter, adapterSettings)
      const unit = units.find((each) => classesOf(each).includes(name))
      if (unit === undefined) {
        return yield* new InvalidInput({
          problem: `The adapter ${adapter} has no fixture class ${JSON.stringify(name)}.`,
          next: suggest(name, units.flatMap(classesOf)),
        })
      }
      const by = yield* filled("--by", given.by ?? (yield* author))
      const reason = yield* filled("--reason", given.reason)
      const rulesHash = rulesHashOf(adapterSettings.masking)
      const signed = (yield* readSignOffs(root, adapter)).filter((earlier) => earlier.rulesHash === rulesHash)
      const signOff = { class: name, by, reason, at: DateTime.formatIso(yield* DateTime.now), keepBinary, rulesHash }
      // The work-ledger comes first, so that no sign-off takes effect without its audit event.
      yield* (yield* WorkLedger).append({
        type: "sign-off",
        adapter,
        class: name,
        by,
        reason,
        maskingRulesHash: rulesHash,
      })
      yield* appendSignOff(root, adapter, signOff)

      const { fields = [], exempt = [] } = adapterSettings.masking ?? {}
      const waiting = classesOf(unit).find((other) => other !== name && !signed.some((one) => one.class === other))
      const source = adapterSettings.legacy.decide === undefined ? "--listen 127.0.0.1:8080" : "--from FILE"
      const lines = [
        `${visible(by)} signed off the masking of ${adapter}/${name}, in ${signOffFile(adapter)}.`,
        `Rules: the built-in ones, ${plural(fields.length, "added field")} and ${plural(exempt.length, "exemption")}.`,
        ...exempt.map((exemption) => `  Not masked: ${visible(`${exemption.field} (${exemption.reason})`)}`),
        `A body that cannot be inspected is stored ${keepBinary ? "whole and unmasked" : "as its digest"}.`,
        waiting === undefined
          ? `Next: harness record ${adapter} ${unit.name} ${source}`
          : `Next: harness mask approve ${adapter} ${waiting} --by NAME --reason TEXT`,
      ]
      return { json: { adapter, ...signOff, file: signOffFile(adapter) }, text: lines.join("\n") }
    }).pipe(Effect.provide(Layer.provideMerge(WorkLedgerLive, workspaceLayer()))),
)

export default group("mask", [approve])
