import { byCodeUnit, plural, shellWord, visible } from "../../kernel/model/text.ts"
import type { TrafficEntry } from "../../kernel/model/traffic.ts"
import type { Pass } from "./draft.ts"
import { entryOf } from "./entry.ts"
import { refusal, type TrafficFile } from "./file.ts"

const LISTED = 20
const COUNTED = 1000

const askForHost = (file: TrafficFile, problem: string, counts: ReadonlyMap<string, number>): Error => {
  const hosts = [...counts].sort((a, b) => b[1] - a[1] || byCodeUnit(a[0], b[0]))
  const listed = hosts.slice(0, LISTED).map(([host, count]) => `${visible(host)} (${plural(count, "request")})`)
  return refusal(
    file,
    `${problem} ${listed.join(", ")}${hosts.length > LISTED ? " and more" : ""}`,
    `Choose one with --host, such as --host ${shellWord(visible(hosts[0]![0]))}`,
  )
}

/**
 * The entries of one host, and those that name none. Without `wanted`, a second host fails the pass; that comes at its
 * end, so that every host can be listed, and nothing is given in between.
 */
export async function* entriesFor(
  file: TrafficFile,
  pass: Pass,
  wanted: string | undefined,
): AsyncGenerator<ReadonlyArray<TrafficEntry>> {
  const counts = new Map<string, number>()
  for await (const batch of pass()) {
    const entries = batch.map((found): TrafficEntry => {
      const { host, entry } = entryOf(found)
      if (host === "") return entry
      if (counts.size < COUNTED || counts.has(host) || host === wanted) counts.set(host, (counts.get(host) ?? 0) + 1)
      return wanted === undefined || host === wanted ? entry : { place: found.place, skipped: "it is for another host" }
    })
    if (wanted !== undefined || counts.size < 2) yield entries
  }
  if (wanted === undefined && counts.size > 1) throw askForHost(file, "has requests for several hosts:", counts)
  if (wanted !== undefined && counts.size > 0 && !counts.has(wanted)) {
    throw askForHost(file, `has no request for ${visible(wanted)}. It has`, counts)
  }
}
