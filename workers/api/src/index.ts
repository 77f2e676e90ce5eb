import { workerRuntime } from "@shirase/core/platform/core";
import { createApi } from "./app.ts";

export default createApi(workerRuntime);
