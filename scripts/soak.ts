// Kills the harness at random points, runs the command again, and checks what is left. It needs Linux, for /proc.
// Usage: npm run soak -- [kills] [seed]
import { randomInt } from "node:crypto"
import { soak } from "./soak/rounds.ts"

const [count = 200, seed = randomInt(1_000_000)] = process.argv.slice(2).map(Number)
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed)) {
  throw new Error("Usage: npm run soak -- [kills] [seed]")
}

console.error(`Seed ${seed}`)
const soaked = await soak(count, seed, console.error)
console.log(JSON.stringify({ seed, ...soaked }, null, 2))
process.exitCode = soaked.failures.length === 0 ? 0 : 1
