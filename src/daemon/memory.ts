const CHECK_EVERY_MS = 30_000;
const WORTH_COLLECTING_BYTES = 24 * 1024 * 1024;

/** An idle daemon allocates too little to set off a collection, so what a large job left behind would stay. */
export function collectAfterLargeJobs(): void {
  const held = (): number => {
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  let floor = held();
  setInterval(() => {
    floor = Math.min(floor, held());
    if (held() - floor < WORTH_COLLECTING_BYTES) return;
    globalThis.gc?.();
    floor = held();
  }, CHECK_EVERY_MS);
}
