import { writeFileSync } from "node:fs"
import path from "node:path"
import { reservePort } from "../../src/lab/runtime/ports.ts"
import { tool } from "../../test/support/tools.ts"
import { type Bench, CONNECTIONS, type Job, Shop, times, whole } from "../support/bench.ts"
import { run, start } from "../support/process.ts"

const LOAD = `
local number = 0
request = function() number = number + 1; return wrk.format("GET", "/orders/" .. number) end
done = function(summary, latency)
  io.write(string.format("result %d %d %d\\n", summary.requests, summary.duration, latency:percentile(99)))
end
`

interface Load {
  readonly requests: number
  readonly perSecond: number
  readonly p99Ms: number
}

/** As fast as 16 connections can ask, for ten seconds, after one to warm up. */
const load = async (bench: Bench, url: string): Promise<Load> => {
  const script = path.join(bench.folder(), "load.lua")
  writeFileSync(script, LOAD)
  const wrk = async (duration: string): Promise<Array<number>> =>
    /result (.*)/
      .exec((await run(["wrk", "-t1", `-c${CONNECTIONS}`, `-d${duration}`, "-s", script, url])).stdout)![1]!
      .split(" ")
      .map(Number)
  const [warmed = 0] = await wrk("1s")
  const [requests = 0, microseconds = 0, p99 = 0] = await wrk("10s")
  return { requests: warmed + requests, perSecond: (requests / microseconds) * 1e6, p99Ms: p99 / 1000 }
}

const mitmdump = async (bench: Bench): Promise<Load> => {
  const { port } = await reservePort()
  const folder = bench.folder()
  const options = [
    "--mode",
    `reverse:${bench.legacy}@127.0.0.1:${port}`,
    "--set",
    `confdir=${folder}`,
    "--set",
    "flow_detail=0",
    "-w",
    "flows",
  ]
  const proxy = start(["env", "PYTHONUNBUFFERED=1", tool("mitmproxy", "mitmdump"), ...options], folder)
  await proxy.says(/listening/)
  return load(bench, `http://127.0.0.1:${port}`).finally(() => proxy.child.kill())
}

export const recordJob: Job = async function* (bench) {
  const direct = await load(bench, bench.legacy)
  const recorder = (await Shop.open(bench)).start("record", "shop", "api", "--listen", "127.0.0.1:0")
  const ours = await load(bench, (await recorder.says(/Recording at (\S+)/))[1]!).finally(() =>
    recorder.child.kill("SIGINT"),
  )
  const { fixtures } = JSON.parse((await recorder.done).stdout) as { fixtures: number }
  if (fixtures < ours.requests)
    throw new Error(`${ours.requests} requests were answered, and only ${fixtures} recorded`)
  const theirs = await mitmdump(bench)
  const ratio = ours.perSecond / theirs.perSecond
  // One slow run without a proxy would flatter the recorder.
  const added = ours.p99Ms - Math.min(direct.p99Ms, (await load(bench, bench.legacy)).p99Ms)
  yield {
    job: "record --listen",
    measured: `${times(ratio)} mitmdump (${whole(ours.perSecond)} against ${whole(theirs.perSecond)} a second)`,
    target: "10x",
    met: ratio >= 10,
  }
  yield {
    job: "record --listen, added at p99",
    measured: `${added.toFixed(1)} ms`,
    target: "under 5 ms",
    met: added < 5,
  }
}
