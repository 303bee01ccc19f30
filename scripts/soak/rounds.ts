import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import assert from "node:assert/strict"
import fs from "node:fs"
import type { Ended } from "../../test/support/executable.ts"
import type { Site } from "./site.ts"
import { KINDS, type Trial } from "./trials.ts"
import { MAIL_HOST, type Variant, World } from "./world.ts"

const TRIPWIRE = new URL("tripwire.mjs", import.meta.url)
const MOST_KILLS_IN_A_ROUND = 3

/** When to kill: so long after the start, or as that file operation begins. */
interface Moment {
  readonly ms?: number
  readonly operation?: number
}

/** A run that nothing killed. */
type Undisturbed = Ended & Required<Moment>

export interface Soaked {
  /** By command. A kill that came after the command's end is not counted. */
  readonly kills: Record<string, number>
  readonly rounds: number
  readonly failures: ReadonlyArray<string>
}

async function attempt(site: Site, trial: Trial, { ms, operation }: Moment = {}): Promise<Ended> {
  const started = site.start(trial.args, { NODE_OPTIONS: `--import=${TRIPWIRE}`, SOAK_KILL_AT: String(operation) })
  const timer = ms === undefined ? undefined : setTimeout(() => started.child.kill("SIGKILL"), ms)
  const [driven] = await Promise.allSettled([trial.drive?.(started)])
  const ended = await started.done
  clearTimeout(timer)
  if (driven.status === "rejected" && ended.code !== "SIGKILL") throw driven.reason
  assert.deepEqual(await site.survivors(), [], "processes are left running")
  return ended
}

async function measure(site: Site, trial: Trial): Promise<Undisturbed> {
  const start = performance.now()
  const ended = await attempt(site, trial)
  assert.ok(ended.code === 0 || ended.code === 1, ended.stderr)
  return { ...ended, ms: performance.now() - start, operation: Number(/(\d+) file operations/.exec(ended.stderr)![1]) }
}

/** Kills the command at each moment, lets it finish, and checks what it leaves each time. */
async function play(
  site: Site,
  trial: Trial,
  moments: ReadonlyArray<Moment>,
  undisturbed: Ended,
  onKill: () => void,
): Promise<void> {
  for (const moment of [...moments, {}]) {
    const ended = await attempt(site, trial, moment)
    if (ended.code === "SIGKILL") {
      onKill()
      await trial.afterKill()
      continue
    }
    assert.equal(ended.code, undisturbed.code, `it gave ${ended.code}:\n${ended.stderr}${ended.stdout}`)
    assert.deepEqual(site.leftovers(), [])
    assert.deepEqual(site.filesHolding(MAIL_HOST), [], "an address is on disk unmasked")
    return trial.afterFinish(ended, undisturbed)
  }
}

/** Plays rounds, each command in turn, until there have been `count` kills. The workspace of a failed round is kept. */
export async function soak(count: number, seed: number, log: (line: string) => void = () => {}): Promise<Soaked> {
  const world = new World()
  const kinds = Object.entries(KINDS)
  const kills = Object.fromEntries(kinds.map(([name]) => [name, 0]))
  const total = (): number => Object.values(kills).reduce((sum, own) => sum + own)
  const measured = new Map<string, Undisturbed>()
  const failures: Array<string> = []
  let round = 0
  try {
    await world.open()
    for (; total() < count || round < kinds.length; round++) {
      const random = Random.make(`${seed}/${round}`)
      const draw = (): number => Effect.runSync(random.next)
      const [name, kind] = kinds[round % kinds.length]!
      const variant: Variant = {
        commands: kind.usesTargets && round % 2 === 0,
        drifted: name === "verify" && draw() < 0.5,
      }
      const label = `${name}${variant.commands ? ", command targets" : ""}${variant.drifted ? ", drifted" : ""}`
      if (!measured.has(label)) {
        const site = world.site(`undisturbed-${round}`, kind.from, variant)
        measured.set(label, await measure(site, kind.trial(site, world, variant)))
      }
      const undisturbed = measured.get(label)!
      const moments = Array.from({ length: Math.ceil(draw() * MOST_KILLS_IN_A_ROUND) }, (): Moment => {
        const unit = draw() < 0.5 ? "ms" : "operation"
        // Late more often than early, when only code is being loaded.
        return { [unit]: Math.ceil(Math.sqrt(draw()) * undisturbed[unit]) }
      })
      const site = world.site(`round-${round}`, kind.from, variant)
      const title = `Round ${round} (${label}) at ${JSON.stringify(moments)}`
      try {
        await play(site, kind.trial(site, world, variant), moments, undisturbed, () => kills[name]!++)
        fs.rmSync(site.root, { recursive: true })
        log(`${title}: ${total()} kills so far`)
      } catch (error) {
        failures.push(`${title} failed in ${site.root}: ${(error as Error).message}`)
        log(failures.at(-1)!)
      }
    }
  } finally {
    world.stopServers()
    if (failures.length === 0) fs.rmSync(world.folder, { recursive: true })
  }
  return { kills, rounds: round, failures }
}
