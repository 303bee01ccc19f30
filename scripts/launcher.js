#!/usr/bin/env node
// Starts the bundled program from V8's compiled code, which takes a third off every command. Node 20 has no cache of its own.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import { setFlagsFromString } from "node:v8"
import { Script } from "node:vm"

// These come first, since a cache names its flags. With memory to spare, V8 lets its heap grow to four times what is alive.
setFlagsFromString("--heap-growing-percent=120")
// A segment's objects outlive a young collection and then die, which misleads V8 into allocating their kinds as old.
setFlagsFromString("--no-allocation-site-pretenuring")

// The bundler fills in PROGRAM, whose name holds its hash, so a cache never outlives its program.
const file = path.join(import.meta.dirname, PROGRAM)
const verb = /^[a-z-]{1,12}$/.test(process.argv[2] ?? "") ? process.argv[2] : "other"
const cache = `${file}.${process.versions.node}.${verb}.cache`

/** The cache only saves time: an installation that is read-only runs without it. */
const attempt = (work) => {
  try {
    return work()
  } catch {
    return undefined
  }
}

const cachedData = attempt(() => readFileSync(cache))
const script = new Script(readFileSync(file, "utf8"), { filename: file, cachedData })

if (cachedData === undefined || script.cachedDataRejected) {
  // At exit the cache also has the functions that this command called. Exit code 3 means that it called few of them.
  process.on("exit", (code) =>
    attempt(() => {
      if (code === 3) return
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { flush: true })
      renameSync(`${cache}.${process.pid}`, cache)
    }),
  )
}

script.runInThisContext()(createRequire(file), file, import.meta.dirname, import.meta.url)
