// Runs the behaviour tests as built for `wasm32-unknown-unknown`. See `behaviour/harness/wasm.rs`.

import { readFileSync } from "node:fs";

// Deep enough to show the name of a test that fails.
Error.stackTraceLimit = 40;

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
    const message = new TextDecoder().decode(new Uint8Array(exports.memory.buffer, text, length));
    // A test that fails traps at once. After the last one, Rust's harness takes its hook back, which
    // is refused, since to the standard library a panic that was caught here has never ended.
    if (traps > 0 && message.endsWith("cannot modify the panic hook from a panicking thread")) {
      console.log(`ok: ${attempts} calls of kernels and of plain Rust, of which ${traps} panicked`);
      process.exit(0);
    }
    console.error(message);
  },
};
const { exports } = (await WebAssembly.instantiate(readFileSync(process.argv[2]), { tests })).instance;
exports.report_panics();
exports.main(0, 0);
throw new Error("the tests of panics did not run");
