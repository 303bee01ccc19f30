import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { terminalSummary } from "../evidence/render/terminal.ts"
import { InvalidInput } from "../kernel/model/failure.ts"
import { exitCodeOf, verdictJson } from "../kernel/model/verdict.ts"
import { verify } from "../kernel/stages/verify.ts"
import { adapterWord, command, optionalFlag, unitWord } from "./frame/command.ts"
import { liveLayer, unitNamed } from "./services.ts"

const options = {
  adapter: adapterWord,
  unit: unitWord,
  fixtures: optionalFlag("fixtures", "The id of a fixture set, in place of the newest."),
  rules: Options.integer("rules").pipe(
    Options.withDescription("A version of the normalization ledger, in place of the newest."),
    Options.withDefault(undefined),
  ),
  threshold: Options.float("threshold").pipe(
    Options.withDescription("The percentage that must agree. It is logged, and a lowered one never promotes."),
    Options.withDefault(undefined),
  ),
  out: optionalFlag("out", "The folder in which to make the bundle."),
}

const showProgress = (done: number, total: number): void =>
  void process.stderr.write(done < total ? `\rReplayed ${done} of ${total} fixtures` : "\r\x1b[K")

export default command(
  "verify",
  {
    summary: "Replays a fixture set against legacy and the candidate, and gives a verdict.",
    example: "harness verify shop items --ci",
  },
  options,
  (given) =>
    Effect.gen(function* () {
      const { threshold = 100, rules = 0 } = given
      if (!(threshold > 0 && threshold <= 100) || rules < 0) {
        const problem =
          rules < 0 ? "--rules takes a version from 0 up." : "--threshold takes a percentage above 0, up to 100."
        return yield* new InvalidInput({ problem, next: "See `harness verify --help`." })
      }
      const onProgress = process.stderr.isTTY && !given.ci ? showProgress : undefined
      const report = yield* verify(yield* unitNamed(given), { ...given, onProgress })
      return { json: verdictJson(report.verdict), text: terminalSummary(report), exitCode: exitCodeOf(report.verdict) }
    }).pipe(Effect.provide(liveLayer())),
)
