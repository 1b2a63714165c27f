// Runs the behaviour tests as built for `wasm32-unknown-unknown`. See `behaviour/harness/wasm.rs`.

import { readFileSync } from "node:fs";

let [attempts, traps] = [0, 0];
const tests = {
  attempt(work) {
    attempts += 1;
    try {
      exports.run_attempt(work);
      return true;
    } catch (error) {
      // A panic ends in this trap. Any other is a fault.
      if (error.message !== "unreachable") throw error;
      traps += 1;
      return false;
    }
  },
  report(text, length) {
    console.error(new TextDecoder().decode(new Uint8Array(exports.memory.buffer, text, length)));
  },
};
const { exports } = (await WebAssembly.instantiate(readFileSync(process.argv[2]), { tests })).instance;
exports.report_panics();
const status = exports.main(0, 0);
console.log(`status ${status} after ${attempts} calls of kernels and plain Rust, of which ${traps} panicked`);
process.exit(status === 0 && traps > 0 ? 0 : 1);
