import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import path from "node:path"
import { findRoot, makeWorkspace, workspaceLayer } from "../../adapters/config/workspace.ts"
import { linesOf, openFile, unreadable } from "../../adapters/traffic/file.ts"
import { signingKey } from "../../evidence/signing/keyring.ts"
import { parseAddress } from "../../evidence/work-ledger/address.ts"
import { destinationOf } from "../../evidence/work-ledger/replay/destination.ts"
import type { Lines } from "../../evidence/work-ledger/replay/pieces.ts"
import { replay } from "../../evidence/work-ledger/replay/replay.ts"
import { type ReplayReport, reportOf, writeReport } from "../../evidence/work-ledger/replay/report.ts"
import { scrape } from "../../evidence/work-ledger/replay/scrape.ts"
import { InvalidInput, type WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import { count, plural } from "../../kernel/model/text.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { command, flag, optionalFlag, type Outcome, word } from "../frame/command.ts"

const MOST_PARALLEL = 32

/** Only the signing key comes from it, and an offline kit has no configuration. */
const workspaceOrFolder = Layer.suspend(() =>
  findRoot(process.cwd()) === undefined
    ? Layer.effect(Workspace, makeWorkspace(process.cwd(), { adapters: {} }))
    : workspaceLayer(),
)

async function* linesIn(fixtures: ReadonlyArray<string>): AsyncGenerator<Lines> {
  const refuse = (file: string, cause: unknown): never => {
    throw unreadable(file, cause)
  }
  const files = await Promise.all(fixtures.map((file) => openFile(file).catch((cause) => refuse(file, cause))))
  for (const file of files) {
    try {
      for await (const lines of linesOf(file)) yield { file: file.path, ...lines }
    } catch (cause) {
      refuse(file.path, cause)
    }
  }
}

const insist = (holds: boolean, problem: string): Effect.Effect<void, InvalidInput> =>
  holds ? Effect.void : new InvalidInput({ problem, next: "See `harness work-ledger replay --help`." })

/** Its usual advice is about harness.config.ts. */
const unreachable = ({ detail }: WorkLedgerUnavailable): InvalidInput =>
  new InvalidInput({
    problem: `The work-ledger is unavailable: ${detail}`,
    next: "Check --connection, then run the command again. It continues after what was written.",
  })

const outcomeOf = (report: ReplayReport, file: string): Outcome => {
  const { failure, eventsChecked, eventsWritten, durationSeconds, merkleRoot } = report
  if (failure === null) {
    const done = `✓ ${plural(eventsChecked, "event")} checked, ${count(eventsWritten)} of them written, in ${durationSeconds} s`
    return {
      json: report,
      text: `${done}\nMerkle root: ${merkleRoot}\nNext: keep ${file} and its .sig with the export.`,
    }
  }
  const text =
    failure.line === undefined
      ? `✗ Too slow: ${failure.problem}.\nSee ${file}. --max-p95 sets the limit.`
      : `✗ ${failure.file}, line ${failure.line}: ${failure.problem}.\nSee ${file}. Replay an intact export into an empty database, or under another --tenant.`
  return { json: report, text, exitCode: 1 }
}

export default command(
  "replay",
  {
    summary: "Write exported events through the real writer, read them back and check them. Exits 1 on a mismatch.",
    example: "harness work-ledger replay --fixture work-ledger.ndjson --connection file:copy.db --report report.json",
  },
  {
    fixture: Options.atLeast(flag("fixture", "An export. More files may follow it."), 1),
    more: Args.repeated(word("file", "More exports, or the next parts of a split one.")),
    connection: flag("connection", "file:PATH for SQLite, or a postgres:// URL. PGPASSWORD may hold the password."),
    tenant: optionalFlag("tenant", "The tenant to write to. The export's own when left out."),
    maxParallel: Options.integer("max-parallel").pipe(
      Options.withDescription("How many batches are checked ahead and read back at once. 4 when left out."),
      Options.withDefault(4),
    ),
    maxP95: Options.float("max-p95").pipe(
      Options.withDescription("The write P95, in milliseconds, past which the replay fails. 120 when left out."),
      Options.withDefault(120),
    ),
    report: flag("report", "The report to write. Its .sig and metrics-snapshot.prom go beside it."),
    endpoint: optionalFlag("metrics-endpoint", "A Prometheus endpoint, scraped at the end into the snapshot."),
  },
  ({ fixture, more, connection, tenant, maxParallel, maxP95, report: file, endpoint }) =>
    Effect.gen(function* () {
      const fixtures = [...fixture, ...more] as const
      const address = yield* parseAddress(connection, process.cwd())
      yield* insist(address.kind !== "http", "--connection takes a database, not a server.")
      yield* insist(!fixtures.some((name) => name.includes("://")), "--fixture takes a file, not a URL.")
      yield* insist(maxParallel >= 1 && maxParallel <= MOST_PARALLEL, `--max-parallel is from 1 to ${MOST_PARALLEL}.`)
      yield* insist(maxP95 > 0, "--max-p95 is a number of milliseconds above 0.")
      yield* insist(tenant !== "", "--tenant is empty.")
      const taken = [...fixtures, address.url].map((name) => path.resolve(name))
      yield* insist(!taken.includes(path.resolve(file)), "--report names a fixture or the database.")
      // Whatever can go wrong at the end is tried before a long run.
      yield* destinationOf(file)
      const key = yield* Effect.provide(signingKey, workspaceOrFolder)
      const scraped = endpoint === undefined ? Effect.succeed("") : scrape(endpoint)
      yield* scraped

      const replayed = yield* replay({
        fixtures,
        lines: linesIn(fixtures),
        address,
        tenant,
        maxParallel,
        maxP95Ms: maxP95,
      }).pipe(Effect.catchTag("WorkLedgerUnavailable", unreachable))
      const timestamp = new Date(yield* Clock.currentTimeMillis).toISOString()
      const report = reportOf(replayed, { fixtures, latencyP95LimitMs: maxP95, timestamp })
      const live = yield* Effect.catchAll(scraped, ({ problem }) => Effect.as(Effect.log(problem), `# ${problem}\n`))
      yield* writeReport(file, report, live, key)
      return outcomeOf(report, file)
    }),
)
