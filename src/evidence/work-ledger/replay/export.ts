import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { open, rename, rm } from "node:fs/promises"
import type { Failure } from "../../../kernel/model/failure.ts"
import { storage } from "../../../kernel/model/storage.ts"
import type { LogSlice, WorkLedger } from "../../../kernel/services/work-ledger.ts"
import { Chains } from "../log/chains.ts"
import type { Sealed } from "../log/entry.ts"
import { checkEntry, parseLine } from "./check.ts"
import { destinationOf } from "./destination.ts"
import { Digests } from "./digests.ts"
import { expectedProjection } from "./expected.ts"
import { entryLine, headerLine, type Trailer, trailerLine } from "./format.ts"
import { slicesOf } from "./slices.ts"

export interface Exported extends Trailer {
  readonly tenant: string
  readonly file: string
  /** Set if the log does not verify. */
  readonly damage?: string
}

/** Follows a log from its start, and says what is wrong with each slice, if anything is. */
const inspector = (): ((slice: LogSlice) => string | undefined) => {
  const chains = new Chains()
  const projectionOf = expectedProjection()
  return ({ entries, projection }) => {
    const first = chains.size + 1
    const sealed: Array<Sealed> = []
    for (const { body, hash } of entries) {
      const checked = checkEntry(chains, { entry: parseLine(body) ?? null, hash }, body)
      if (typeof checked === "string") return `event ${chains.size + 1}: ${checked}`
      sealed.push(checked)
    }
    // The gate reads the tables, so an altered row matters as much as an altered event.
    const [table] = Object.entries(projectionOf(sealed)).find(([name, rows]) => rows !== projection[name]) ?? []
    return table && `the table ${table} does not hold what events ${first} to ${chains.size} give`
  }
}

/**
 * Writes the log as it stood at the start, whole or not at all; writers need not pause. A log that does not verify goes
 * to `<out>.damaged`, so that it is kept as evidence and replaces no good backup.
 */
export const exportLog = (
  work: Pick<WorkLedger["Type"], "head" | "read">,
  out: string,
): Effect.Effect<Exported, Failure> =>
  Effect.gen(function* () {
    const destination = yield* destinationOf(out)
    const { tenant, size, merkleRoot } = yield* work.head
    const writing = <A>(step: () => Promise<A>): Effect.Effect<A, Failure> => storage(`write ${out}`, step)
    const draft = `${destination}.${process.pid}.partial`
    const handle = yield* Effect.acquireRelease(
      writing(() => open(draft, "w")),
      (opened) => Effect.promise(() => opened.close().then(() => rm(draft, { force: true }))),
    )
    const write = (text: string): Effect.Effect<void, Failure> => writing(() => handle.writeFile(text))

    const damageIn = inspector()
    const digests = new Digests()
    let damage: string | undefined
    yield* write(headerLine(tenant))
    yield* Stream.runForEach(slicesOf(work, { after: 0, through: size }), (slice) => {
      damage ??= damageIn(slice)
      digests.add(slice)
      return write(slice.entries.map(entryLine).join(""))
    })
    if (digests.tree.root() !== merkleRoot) damage ??= "its events do not add up to the stored Merkle root"
    const trailer = { events: size, merkleRoot, projectionHash: digests.projectionHash() }
    yield* write(trailerLine(trailer))
    const kept = `${destination}.damaged`
    yield* writing(() => handle.sync().then(() => rename(draft, damage === undefined ? destination : kept)))
    return damage === undefined ? { tenant, file: out, ...trailer } : { tenant, file: kept, ...trailer, damage }
  }).pipe(Effect.scoped)
