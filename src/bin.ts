#!/usr/bin/env node
import { main } from "./cli/frame/main.ts"

void main(process.argv.slice(2))
