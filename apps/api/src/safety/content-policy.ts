const policy = (directives: Record<string, string>): string =>
  Object.entries({ 'default-src': "'none'", 'frame-ancestors': "'none'", ...directives })
    .map(([name, sources]) => `${name} ${sources}`.trim())
    .join('; ');

/** Only the app's own files run. MapLibre fetches the basemap, and makes images and workers out of blobs. */
export function webAppPolicy(basemap: string | null): string {
  const basemapOrigin = basemap && URL.canParse(basemap) ? new URL(basemap).origin : '';
  return policy({
    'script-src': "'self'",
    'style-src': "'self'",
    'font-src': "'self'",
    'manifest-src': "'self'",
    'worker-src': "'self' blob:",
    'img-src': `'self' data: blob: ${basemapOrigin}`,
    'connect-src': `'self' ${basemapOrigin}`,
    'base-uri': "'none'",
    'form-action': "'self'",
  });
}

/** Bull Board has styles inline. It also asks another host for fonts, which this refuses. */
export const BULL_BOARD_POLICY = policy({
  'default-src': "'self'",
  'style-src': "'self' 'unsafe-inline'",
  'img-src': "'self' data:",
});

/** Swagger UI runs its own files and asks only this server. Its icons are data URLs. */
export const REFERENCE_POLICY = policy({
  'script-src': "'self'",
  'style-src': "'self'",
  'img-src': "'self' data:",
  'connect-src': "'self'",
  'base-uri': "'none'",
  'form-action': "'none'",
});
