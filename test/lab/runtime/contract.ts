import { Effect, Logger, LogLevel } from "effect"
import { expect, it } from "vitest"
import { APP, labBench, sh, textAt, type Workbench } from "./workbench.ts"

export const JOBS = { pass: sh("exit 0"), fail: sh("exit 7") }

export interface Subject {
  /** Legacy works, and has `JOBS` and a reset hook. */
  working(): Workbench | Promise<Workbench>
  /** Legacy cannot start. */
  broken(): Workbench | Promise<Workbench>
  /** Whether a target's state is the one that reset leaves. */
  wasReset(url: string): boolean | Promise<boolean>
  isUp(url: string): boolean | Promise<boolean>
}

export const answers = (url: string) =>
  textAt(url).then(
    () => true,
    () => false,
  )

export function labContract(subject: Subject) {
  it("keeps a side up for as long as its scope lasts", async () => {
    const bench = await subject.working()
    const url = await bench.use(async (target) => {
      expect(target).toMatchObject({ side: "legacy", unit: { adapter: "shop", name: "items" } })
      expect(target.url).toMatch(/^https?:\/\/.*[^/]$/)
      expect(await subject.isUp(target.url)).toBe(true)
      return target.url
    })
    expect(await subject.isUp(url)).toBe(false)
  })

  it("resets a side on request, and only then", async () => {
    await (
      await subject.working()
    ).use(async (target) => {
      expect(await subject.wasReset(target.url)).toBe(false)
      await Effect.runPromise(target.reset!)
      expect(await subject.wasReset(target.url)).toBe(true)
    })
  })

  it("gives a job's exit code, and refuses a job that nobody declared", async () => {
    await (
      await subject.working()
    ).use(async (target) => {
      const both = Effect.all([target.runJob("pass"), target.runJob("fail")])
      expect(await Effect.runPromise(Logger.withMinimumLogLevel(both, LogLevel.None))).toEqual([0, 7])
      expect(await Effect.runPromise(Effect.flip(target.runJob("constructor")))).toMatchObject({
        _tag: "LabBootFailed",
        detail: 'The legacy has no job "constructor".',
      })
    })
  })

  it("gives the same version before and after a run", async () => {
    const bench = await subject.working()
    const before = await bench.version()
    await bench.use(() => {})
    expect(before).not.toBe("")
    expect(await bench.version()).toBe(before)
  })

  it("says that a legacy which cannot start failed to boot", async () => {
    expect((await (await subject.broken()).refusal())._tag).toBe("LabBootFailed")
  })
}

/** The contract's subject as a lab. `onEngine` adds what its engine needs to a manifest. */
export const labSubject = (onEngine: (app: object) => object): Subject => ({
  working: () => labBench(onEngine({ ...APP, reset: [sh("printf reset > /tmp/state")] }), { jobs: JOBS }),
  broken: () => labBench(onEngine({ ...APP, command: ["false"] })),
  wasReset: async (url) => (await textAt(url)) === "reset",
  isUp: answers,
})
