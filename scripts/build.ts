import { writeNotices } from "./build/notices.ts";
import { build } from "./build/parts.ts";

try {
  await build();
  await writeNotices();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
