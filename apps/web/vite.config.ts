import { defineConfig } from 'vite';

export default defineConfig({
  build: {
    // The content security policy allows no font in a data URL.
    assetsInlineLimit: 0,
    // MapLibre is one large module, which only the map's views load.
    chunkSizeWarningLimit: 1_500,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    // React's libraries mark their modules for servers that render pages, and this one renders none.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  worker: { format: 'es' },
  server: { proxy: { '/api/': { target: 'http://127.0.0.1:8080', ws: true } } },
});
