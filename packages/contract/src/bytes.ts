/** As `12.5 MB` or `2 GB`, in powers of ten, which is how plans and D1 state their sizes. */
export function formatBytes(bytes: number, signDisplay?: "exceptZero"): string {
  const [unit, size] = Math.abs(bytes) >= 1e9 ? ["GB", 1e9] : ["MB", 1e6];
  return `${(bytes / size).toLocaleString("en", { maximumFractionDigits: 1, signDisplay })} ${unit}`;
}
