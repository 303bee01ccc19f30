import { expect, it, vi } from "vitest"
import { writeHistory } from "../../../../bench/work-ledger-history.ts"
import { Project, shop } from "../../../support/project.ts"
import { json } from "../../../support/servers.ts"

/** `WORK_LEDGER_WRITERS=64` gives the full size. */
const WRITERS = Number(process.env.WORK_LEDGER_WRITERS ?? 4)

export const replayArgs = (connection: string, ...fixtures: string[]) =>
  // The write latency of a busy test machine is not under test.
  [
    "work-ledger",
    "replay",
    "--fixture",
    ...fixtures,
    "--connection",
    connection,
    "--report",
    "report.json",
    "--max-p95",
    "60000",
  ]

export function verifiesAtOnce(freshUrl: () => string | Promise<string>) {
  it(
    `${WRITERS} verifies that race to migrate and append lose no row and fork no chain`,
    { timeout: 600_000 },
    async () => {
      const url = { env: "WORK_LEDGER_URL" }
      vi.stubEnv("WORK_LEDGER_URL", "file:set-up.db")
      const { project, record, verify } = await shop({ legacy: json({ total: 1 }), config: { workLedger: { url } } })
      await record()
      vi.stubEnv("WORK_LEDGER_URL", await freshUrl())
      const verdicts = await Promise.all(Array.from({ length: WRITERS }, () => verify()))
      expect(verdicts.map(({ verdict }) => verdict)).toEqual(verdicts.map(() => "PARITY"))
      expect(await project.ci("work-ledger", "export", "--out", "all.ndjson")).toMatchObject({
        code: 0,
        events: WRITERS,
      })
      for (const { verdictId } of verdicts) expect(project.read("all.ndjson")).toContain(`"verdictId":"${verdictId}"`)
    },
  )
}

interface Killable {
  url: string
  /** Keeps the next write from committing. */
  obstruct: () => unknown
  /** Whether a write has begun and is waiting. */
  isStuck: () => boolean | Promise<boolean>
  kill: (replay: ReturnType<Project["start"]>) => Promise<void>
}

export function survivesKill(fresh: (project: Project) => Killable | Promise<Killable>) {
  it("a kill in mid-write leaves a chain that verifies, and the replay continues", async () => {
    const project = new Project()
    const { url, obstruct, isStuck, kill } = await fresh(project)
    project.configure({ adapters: {}, workLedger: { url, tenant: "bench" } })
    await writeHistory(project.path("start.ndjson"), 130)
    await writeHistory(project.path("history.ndjson"), 1500)
    await project.must(...replayArgs(url, "start.ndjson"))
    await obstruct()
    const running = project.start(replayArgs(url, "history.ndjson"))
    await expect.poll(isStuck, { timeout: 120_000 }).toBe(true)
    await kill(running)

    expect(await project.ci("work-ledger", "export", "--out", "kept.ndjson")).toMatchObject({ code: 0, events: 130 })
    const resumed = await project.ci(...replayArgs(url, "history.ndjson"))
    expect(resumed).toMatchObject({ status: "pass", eventsChecked: 1500, eventsWritten: 1370 })
    await project.must("work-ledger", "export", "--out", "again.ndjson")
    expect(project.read("again.ndjson") === project.read("history.ndjson")).toBe(true)
  })
}
