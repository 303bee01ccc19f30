import assert from "node:assert/strict"
import fs from "node:fs"
import { type Ended, lasting, type Started } from "../../test/support/executable.ts"
import type { Entry, Site } from "./site.ts"
import { EVENTS, REQUESTS, requestAt, type Stage, SUBJECT, type Variant, VERIFY, type World } from "./world.ts"

/** One command in one workspace, which is started until it is left to finish. */
export interface Trial {
  readonly args: ReadonlyArray<string>
  /** Plays the command's client. */
  readonly drive?: (started: Started) => Promise<void>
  readonly afterKill: () => void | Promise<void>
  /** `undisturbed` is how the command ends when nothing kills it. */
  readonly afterFinish: (ended: Ended, undisturbed: Ended) => void | Promise<void>
}

export interface Kind {
  readonly from: Stage
  readonly usesTargets: boolean
  readonly trial: (site: Site, world: World, variant: Variant) => Trial
}

const RECORD = ["record", "shop", "items"]
const VISIT = 150

const numbersOf = (entries: ReadonlyArray<Entry>): Array<number | undefined> =>
  entries.map(({ request }) => request && Number(/\?n=(\d+)/.exec(request.path)![1]))

/** Legacy agrees with a recording only if its vault pages are whole too. */
const selfcheck = (site: Site): Promise<Ended> => site.must(["selfcheck", "shop", "items"])

const recordFrom: Kind["trial"] = (site, { traffic }) => {
  const everySetIsWhole = (): void => {
    for (const set of site.sets()) assert.deepEqual(numbersOf(set), [...REQUESTS.keys()])
  }
  return {
    args: [...RECORD, "--from", traffic],
    afterKill: everySetIsWhole,
    async afterFinish({ stdout }) {
      assert.equal(JSON.parse(stdout).fixtures, REQUESTS.length)
      everySetIsWhole()
      await selfcheck(site)
    },
  }
}

const recordListen: Kind["trial"] = (site) => {
  let visits = 0
  let durable = 0
  return {
    args: [...RECORD, "--listen", "127.0.0.1:0"],
    async drive({ child, says }) {
      const first = visits++ * VISIT
      const [, proxy] = await says(/Recording at (http:\S+)/)
      for (let n = first; n < first + VISIT; n++) await (await fetch(proxy + requestAt(n))).arrayBuffer()
      child.kill("SIGINT")
    },
    async afterKill() {
      const { sets } = JSON.parse((await site.must(["fixtures", "list"])).stdout) as { sets: Array<{ count: number }> }
      durable = Math.max(durable, ...sets.map(({ count }) => count))
    },
    async afterFinish() {
      const numbers = numbersOf(site.sets().flat()) as Array<number>
      assert.ok(numbers.length >= durable + VISIT, `${durable} fixtures were durable, and some are lost`)
      assert.equal(numbers.at(-1), visits * VISIT - 1)
      // A killed visit may lack its end, but never its start or its middle.
      for (const [at, n] of numbers.entries()) {
        const before = numbers[at - 1] ?? -1
        assert.ok(n === before + 1 || (n > before && n % VISIT === 0), `request ${n} follows ${before}`)
      }
      await selfcheck(site)
    },
  }
}

const verify: Kind["trial"] = (site, _, { drifted }) => ({
  args: VERIFY,
  afterKill: () => {},
  async afterFinish({ stdout }, undisturbed) {
    assert.equal(JSON.parse(stdout).verdict, drifted ? "DIVERGED" : "PARITY")
    assert.equal(lasting(stdout), lasting(undisturbed.stdout))
    // One that was killed between its bundle and its row has left a bundle too.
    for (const bundle of site.list(".harness/bundles")) await site.must(["audit", bundle])
    await site.must(["work-ledger", "export", "--out", "events.ndjson"])
    const rows = fs.readFileSync(site.path("events.ndjson"), "utf8")
    assert.ok(rows.includes(JSON.parse(stdout).verdictId), "the verdict has no row")
    for (const [, bundle] of rows.matchAll(/"evidenceBundleUrl":"([^"]+)"/g)) assert.ok(fs.existsSync(bundle!), bundle)
  },
})

const erase: Kind["trial"] = (site) => {
  const others = REQUESTS.map((request, n) => (request.includes(SUBJECT) ? undefined : n))
  return {
    args: ["fixtures", "erase", "--subject", SUBJECT],
    afterKill() {
      const kept = numbersOf(site.sets().flat()).map((n) => (n === undefined ? n : others[n]))
      assert.deepEqual(kept, others)
    },
    async afterFinish() {
      assert.deepEqual(numbersOf(site.sets().flat()), others)
      assert.deepEqual(site.filesHolding(SUBJECT), [])
      // 2 is "erased", where 1 would be "altered".
      await site.must(["audit", site.list(".harness/bundles")[0]!], 2)
      assert.equal(JSON.parse((await site.must(VERIFY, 2)).stdout).unverifiableReason, "FIXTURE_ERASED")
    },
  }
}

const replay: Kind["trial"] = (site, { history }) => {
  const { merkleRoot } = JSON.parse(fs.readFileSync(history, "utf8").trimEnd().split("\n").at(-1)!)
  const report = site.path("report.json")
  const reportIsRight = (): void => {
    const { status, eventsChecked, merkleRoot: root } = JSON.parse(fs.readFileSync(report, "utf8"))
    assert.deepEqual([status, eventsChecked, root], ["pass", EVENTS, merkleRoot])
  }
  const options = ["--connection", "file:copy.db", "--report", report, "--max-p95", "60000"]
  return {
    args: ["work-ledger", "replay", "--fixture", history, ...options],
    afterKill: () => (fs.existsSync(report) ? reportIsRight() : undefined),
    afterFinish: reportIsRight,
  }
}

export const KINDS: Readonly<Record<string, Kind>> = {
  verify: { from: "recorded", usesTargets: true, trial: verify },
  "record --from": { from: "approved", usesTargets: true, trial: recordFrom },
  "record --listen": { from: "approved", usesTargets: true, trial: recordListen },
  "fixtures erase": { from: "verified", usesTargets: false, trial: erase },
  "work-ledger replay": { from: "approved", usesTargets: false, trial: replay },
}
