import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react()],
  build: {
    outDir: "../dist/site",
    // The snippet and the service worker are built into the same folder.
    emptyOutDir: false,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
  },
});
